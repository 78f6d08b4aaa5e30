package e2e

import (
	"context"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// sharedBrowser is the one Chromium process of a test run. Starting it costs more than most browser tests.
var sharedBrowser struct {
	once            sync.Once
	ctx             context.Context
	cancelAllocator context.CancelFunc
	err             error
}

func startBrowser(executablePath string) {
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(executablePath),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium's sandbox does not run as root
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("blink-settings", "primaryHoverType=2,availableHoverTypes=2"), // as with a mouse
		// Each of these starts a process for every window.
		chromedp.Flag("disable-features", "SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI"),
		chromedp.DisableGPU, chromedp.WindowSize(1400, 900),
	})
	allocator, cancelAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	sharedBrowser.ctx, _ = chromedp.NewContext(allocator)
	sharedBrowser.cancelAllocator = cancelAllocator
	sharedBrowser.err = chromedp.Do(sharedBrowser.ctx)
}

// stopBrowser stops Chromium, if a test started it.
func stopBrowser() {
	if sharedBrowser.ctx != nil {
		_ = chromedp.Cancel(sharedBrowser.ctx) // cancelAllocator kills the process if this fails
		sharedBrowser.cancelAllocator()
	}
}

// newBrowserContext opens a window, and closes it when the test ends. Each test's server is its own origin, which isolates it.
func newBrowserContext(t *testing.T) context.Context {
	t.Helper()
	executablePath := requireProgram(t, "chromium", "chromium-browser", "google-chrome")
	sharedBrowser.once.Do(func() { startBrowser(executablePath) })
	requireNoError(t, sharedBrowser.err)
	ctx, closeWindow := chromedp.NewContext(sharedBrowser.ctx)
	t.Cleanup(closeWindow)
	ctx, cancelTimeout := context.WithTimeout(ctx, 3*time.Minute)
	t.Cleanup(cancelTimeout)
	return ctx
}
