//go:build integration

package tests

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// browser is a Chromium with one tab, driven by the DevTools protocol over a pipe. It resolves no name.
// A test fails if a page writes to the console, throws, or asks for anything but itself.
type browser struct {
	t         *testing.T
	commands  *os.File
	replies   *bufio.Reader
	lastID    int
	session   string
	downloads string

	page       string
	loaded     bool
	complaints []string
}

type params = map[string]any

// screen is how a page is looked at.
type screen struct {
	width, height int
	touch         bool
	theme         string
}

var (
	laptop = screen{1366, 768, false, "light"}
	phone  = screen{390, 844, true, "dark"}
)

func newBrowser(t *testing.T) *browser {
	ownEnd, commands, err := os.Pipe()
	require.NoError(t, err)
	replies, otherEnd, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, replies.SetReadDeadline(time.Now().Add(patience)))

	ctx, cancel := context.WithCancel(context.Background())
	chromium := exec.CommandContext(ctx, "chromium", "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 {
		chromium.Args = append(chromium.Args, "--no-sandbox")
	}
	chromium.ExtraFiles = []*os.File{ownEnd, otherEnd}
	chromium.Cancel = commands.Close // it then ends, and its children with it
	chromium.WaitDelay = 10 * time.Second
	require.NoError(t, chromium.Start())
	ownEnd.Close()
	otherEnd.Close()

	b := &browser{t: t, commands: commands, replies: bufio.NewReader(replies), downloads: t.TempDir()}
	t.Cleanup(func() {
		cancel()
		_ = chromium.Wait()
		replies.Close()
		assert.Empty(t, b.complaints)
	})
	b.attach()
	return b
}

func (b *browser) attach() {
	b.call("Browser.setDownloadBehavior", params{"behavior": "allow", "downloadPath": b.downloads})
	b.call("Browser.grantPermissions", params{"permissions": []string{"clipboardReadWrite", "clipboardSanitizedWrite"}})

	tab := testkit.Decode[struct{ TargetID string }](b.t, b.call("Target.createTarget", params{"url": "about:blank"}))
	attached := b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true})
	b.session = testkit.Decode[struct{ SessionID string }](b.t, attached).SessionID

	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		b.call(domain+".enable", nil)
	}
	b.call("Emulation.setFocusEmulationEnabled", params{"enabled": true})
}

// call returns the result as JSON.
func (b *browser) call(method string, arguments params) string {
	b.t.Helper()
	b.lastID++
	command := params{"id": b.lastID, "method": method}
	if arguments != nil {
		command["params"] = arguments
	}
	if b.session != "" {
		command["sessionId"] = b.session
	}
	_, err := b.commands.WriteString(testkit.JSON(b.t, command) + "\x00")
	require.NoError(b.t, err)

	for {
		if message := b.receive(); message.ID == b.lastID {
			require.Empty(b.t, string(message.Error), method)
			return string(message.Result)
		}
	}
}

type devToolsMessage struct {
	ID                    int
	Method                string
	Result, Error, Params json.RawMessage
}

func (b *browser) receive() devToolsMessage {
	text, err := b.replies.ReadString(0)
	require.NoError(b.t, err)
	message := testkit.Decode[devToolsMessage](b.t, strings.TrimSuffix(text, "\x00"))

	switch message.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded":
		b.complaints = append(b.complaints, b.page+": "+string(message.Params))
	case "Network.requestWillBeSent":
		sent := testkit.Decode[struct{ Request struct{ URL string } }](b.t, string(message.Params))
		if sent.Request.URL != b.page {
			b.complaints = append(b.complaints, b.page+" asked for "+sent.Request.URL)
		}
	}
	return message
}

// open loads a file, and gives it the functions of testdata/probes.js.
func (b *browser) open(path string, on screen) {
	b.resize(on)
	b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": on.theme}}})

	b.page = "file://" + path
	b.loaded = false
	b.call("Page.navigate", params{"url": b.page})
	for !b.loaded {
		b.receive()
	}
	b.call("Runtime.evaluate", params{"expression": testkit.Read(b.t, "testdata", "probes.js")})
}

func (b *browser) resize(to screen) {
	b.call("Emulation.setDeviceMetricsOverride", params{"width": to.width, "height": to.height, "deviceScaleFactor": 1, "mobile": to.touch})
	b.call("Emulation.setTouchEmulationEnabled", params{"enabled": to.touch, "maxTouchPoints": 2})
}

// probe calls a function of testdata/probes.js, once the page has drawn what it was about to.
func probe[T any](b *browser, function string, arguments ...any) T {
	b.t.Helper()
	expression := fmt.Sprintf("probes.settled().then(() => probes.%s(...%s))", function, testkit.JSON(b.t, append([]any{}, arguments...)))
	reply := testkit.Decode[struct {
		Result           struct{ Value T }
		ExceptionDetails json.RawMessage
	}](b.t, b.call("Runtime.evaluate", params{"expression": expression, "awaitPromise": true, "returnByValue": true}))

	require.Empty(b.t, string(reply.ExceptionDetails), function)
	return reply.Result.Value
}

// box is where an element is on the screen.
type box struct{ X, Y, Width, Height float64 }

func (b box) middle() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

// reveal scrolls to the nth element that a selector matches.
func (b *browser) reveal(selector string, nth int) box { return probe[box](b, "reveal", selector, nth) }

func (b *browser) mouse(event string, x, y float64) {
	b.call("Input.dispatchMouseEvent", params{"type": event, "x": x, "y": y, "button": "left", "clickCount": 1})
}

func (b *browser) drag(fromX, toX, y float64) {
	b.mouse("mousePressed", fromX, y)
	b.mouse("mouseMoved", toX, y)
	b.mouse("mouseReleased", toX, y)
}

func (b *browser) click(selector string, nth int) {
	x, y := b.reveal(selector, nth).middle()
	b.drag(x, x, y)
}

// touch puts fingers down at some places of one height, and moves them to others.
func (b *browser) touch(y float64, from, to []float64) {
	const steps = 4
	for step := range steps + 1 {
		var points []params
		for finger := range from {
			points = append(points, params{"id": finger, "x": from[finger] + (to[finger]-from[finger])*float64(step)/steps, "y": y})
		}
		event := "touchMove"
		if step == 0 {
			event = "touchStart"
		}
		b.call("Input.dispatchTouchEvent", params{"type": event, "touchPoints": points})
	}
	b.call("Input.dispatchTouchEvent", params{"type": "touchEnd", "touchPoints": []params{}})
}

func (b *browser) press(keys ...string) {
	codes := map[string]int{"Enter": 13, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
	for _, key := range keys {
		b.call("Input.dispatchKeyEvent", params{"type": "keyDown", "key": key, "windowsVirtualKeyCode": codes[key]})
		b.call("Input.dispatchKeyEvent", params{"type": "keyUp", "key": key, "windowsVirtualKeyCode": codes[key]})
	}
}

// download clicks a button, and returns the content of the file that it saves.
func (b *browser) download(button, extension string) string {
	b.click(button, 0)

	var paths []string
	eventually(b.t, "a file is saved", func() bool {
		paths, _ = filepath.Glob(filepath.Join(b.downloads, "*"+extension))
		return len(paths) > 0
	})
	content := testkit.Read(b.t, paths[0])
	require.NoError(b.t, os.Remove(paths[0]))
	return content
}
