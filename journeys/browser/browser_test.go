// Package browser drives the real binary's web app in Chromium, as a person would.
package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/rondotest"
)

func TestMain(m *testing.M) { rondotest.Main(m) }

func chromium(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		machinetest.Lacks(t, "chromium is not installed")
	}
	return path
}

// tab is a signed-in browser. A script error or a breach of the page's policy fails its test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func signInLink(f rondotest.Fixture) string {
	var link api.Link
	f.JSON(&link, 0, "web")
	return link.URL
}

func baseOf(link string) string {
	base, _, _ := strings.Cut(link, "/sign-in")
	return base
}

func open(t *testing.T, f rondotest.Fixture) tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium(t)), chromedp.NoInheritEnv, chromedp.Env("PATH=/usr/bin:/bin", "HOME="+f.Root),
		chromedp.WSURLReadTimeout(rondotest.Patience), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Getuid() == 0),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopBrowser)
	link := signInLink(f)
	b := tab{t, ctx, baseOf(link)}.newTab()
	b.must(chromedp.Do(b.ctx, chromedp.Navigate(link)))
	b.see("Board")
	return b
}

// newTab opens an empty tab, which shares this one's session, connections and HTTP cache.
func (b tab) newTab() tab {
	b.t.Helper()
	var closeTab context.CancelFunc
	b.ctx, closeTab = chromedp.NewContext(b.ctx)
	b.t.Cleanup(func() {
		if faults, _ := try[string](b, `sessionStorage.faults ?? ""`); faults != "" {
			b.t.Errorf("the page reported:%s", faults)
		}
		closeTab()
	})
	script, err := os.ReadFile("testdata/person.js")
	b.must(err)
	b.resize(1360, 860)
	_, err = chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: string(script)})
	b.must(err)
	b.look("light")
	return b
}

func (b tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// try evaluates an expression, into which the arguments go as JSON.
func try[T any](b tab, format string, args ...any) (T, error) {
	for i, arg := range args {
		data, _ := json.Marshal(arg)
		args[i] = string(data)
	}
	if len(args) > 0 {
		format = fmt.Sprintf(format, args...)
	}
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](format, chromedp.EvalAwaitPromise))
}

func eval[T any](b tab, format string, args ...any) T {
	b.t.Helper()
	value, err := try[T](b, format, args...)
	b.must(err)
	return value
}

// until waits for an expression to hold.
func (b tab) until(format string, args ...any) {
	b.t.Helper()
	if !rondotest.Eventually(func() bool {
		held, _ := try[bool](b, "!!("+format+")", append([]any{}, args...)...)
		return held
	}) {
		text := eval[string](b, `document.body.innerText.replace(/\s*\n\s*/g, " | ")`)
		b.t.Fatalf("never held: %s with %q; the page says:\n%s", format, args, text)
	}
}

func (b tab) see(text string) { b.t.Helper(); b.until("person.sees(%s)", text) }

func (b tab) lose(text string) { b.t.Helper(); b.until("!person.sees(%s)", text) }

func (b tab) goTo(path string) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, chromedp.Navigate(b.base+path)))
	b.until(`document.querySelector("main")`)
}

// press clicks, with the mouse, the control that has a name.
func (b tab) press(name string) {
	b.t.Helper()
	b.until("person.aim(%s)", name)
	at := eval[[2]float64](b, "person.aimed")
	b.must(chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1])))
}

// clickAgain is the second click of a double click.
func (b tab) clickAgain() {
	b.t.Helper()
	at := eval[[2]float64](b, "person.aimed")
	b.must(chromedp.Do(b.ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2))))
}

// fill types over what a field holds.
func (b tab) fill(name, text string) {
	b.t.Helper()
	b.until("person.select(%s)", name)
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.must(err)
}

func (b tab) holds(name, text string) {
	b.t.Helper()
	b.until("person.field(%s)?.value === %s", name, text)
}

func (b tab) keys(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...))))
}

func (b tab) resize(width, height int64) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, chromedp.EmulateViewport(width, height)))
}

func (b tab) look(theme string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
		{Name: "prefers-color-scheme", Value: theme}, {Name: "prefers-reduced-motion", Value: "reduce"},
	}})
	b.must(err)
}
