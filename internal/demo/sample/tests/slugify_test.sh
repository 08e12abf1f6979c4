expect "spaces become hyphens" "Hello World" hello-world
