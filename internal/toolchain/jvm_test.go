package toolchain

import (
	"testing"
)

func TestMavenBuildsFromThePersonsRepositoryAndWritesToItsOwn(t *testing.T) {
	need(t, "sh", "-c", "command -v mvn")
	s := newSite(t)
	const coordinates = "<modelVersion>4.0.0</modelVersion><groupId>com.example</groupId><version>1</version><packaging>pom</packaging>"
	parent := func(name string) string {
		return "<project>" + coordinates + "<artifactId>" + name + "</artifactId></project>"
	}
	child := func(of string) string {
		return "<project>" + coordinates + "<artifactId>app</artifactId><parent><groupId>com.example</groupId><artifactId>" + of +
			"</artifactId><version>1</version><relativePath/></parent>" +
			"<repositories><repository><id>central</id><url>file://" + s.user + "/remote</url></repository></repositories></project>"
	}
	// The tree's parent is in the person's repository, and that one's parent must be downloaded.
	write(t, s.user, "remote/com/example/far/1/far-1.pom", parent("far"))
	write(t, s.user+"/.m2/repository/com/example", "near/1/near-1.pom", child("far"), "app/1/app-1-tests.jar", "secret", "app/1/app-1.jar", "")
	write(t, s.Tree, "pom.xml", child("near"))
	write(t, s.Checkout, "pom.xml", child("near"), "target/test-classes/ATest.class", "secret")
	s.Hidden = Copies(s.Env, []string{s.Checkout}, []string{"src/test/java/ATest.java"})

	s.want(t, "mvn -B validate", true, "BUILD SUCCESS")
	s.want(t, `cd "$MAVEN_USER_HOME/repository/com/example"; cat far/1/far-1.pom app/1/app-1.jar; echo >near/1/near-1.pom`, true, "far")
	s.want(t, `echo poison >"$MAVEN_USER_HOME/repository/com/example/app/1/app-1.jar"`, false, "denied")
	s.want(t, `! grep -Rs secret "$MAVEN_USER_HOME" ~/.m2 '`+s.Checkout+`' | grep secret`, true, "")
	s.asPerson(t, "cd ~/.m2/repository/com/example; test ! -e far; grep app near/1/near-1.pom; echo newer >near/1/near-1.pom")
	s.want(t, `cat "$MAVEN_USER_HOME/repository/com/example/near/1/near-1.pom"`, true, "newer")
}

func TestGradleHasThePersonsSettingsAndADaemonOfItsOwn(t *testing.T) {
	need(t, "sh", "-c", "command -v gradle")
	s := newSite(t)
	s.Env = WithoutScratch(s.Env, s.Temp)
	write(t, s.user, ".gradle/gradle.properties", "weeks=53\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n")
	write(t, s.Tree, "settings.gradle", `println "weeks: $weeks"`)
	s.want(t, `gradle --offline -q help; ls "$TMPDIR"/gradle/*/registry.bin`, true, "weeks: 53")
}
