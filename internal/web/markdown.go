package web

import (
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"
)

// newMarkdownRenderer returns the function that renders stored text. Its parser knows no HTML,
// which therefore shows as text, and no link definitions, which could repeat one long URL without limit.
func newMarkdownRenderer() func(string) (template.HTML, error) {
	markdownParser := parser.New(parser.WithDefaultParsers(false),
		parser.WithBlockParsers(assignPriorities(
			parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(), parser.NewCodeBlockParser(),
			parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser())...),
		parser.WithInlineParsers(assignPriorities(parser.NewCodeSpanParser(), parser.NewLinkParser(), parser.NewAutoLinkParser(), parser.NewEmphasisParser())...),
		parser.WithExtensions(extension.NewGFMParser()))
	linkRenderer := func(html.NodeRenderer) html.NodeRenderer { return html.NodeRendererFunc(renderLink) }
	htmlRenderer := html.New(html.WithHardWraps(),
		html.WithExtensions(extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(),
			extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute))), // the CSP forbids style attributes
		html.WithNodeRendererDecorators(map[ast.NodeKind]html.NodeRendererDecorator{ast.KindLink: linkRenderer, ast.KindImage: linkRenderer, ast.KindAutoLink: linkRenderer}))

	return func(text string) (template.HTML, error) {
		if !isWithinRenderLimits(text) {
			return template.HTML(`<p class="plain">` + template.HTMLEscapeString(text) + "</p>"), nil
		}
		var output strings.Builder
		source := []byte(text)
		err := htmlRenderer.Render(&output, source, markdownParser.Parse(source))
		return template.HTML(output.String()), err
	}
}

// assignPriorities keeps the order of parsers, on goldmark's scale, where extensions have their own priorities.
func assignPriorities[P any](parsers ...P) (prioritized []util.PrioritizedValue[P]) {
	for i, value := range parsers {
		prioritized = append(prioritized, util.Prioritized(value, 100*(i+1)))
	}
	return prioritized
}

// isWithinRenderLimits rules out the texts that take goldmark minutes or gigabytes. Each
// punctuation character can make it scan the rest of the text, and each line costs as much as
// the widest table or the deepest list.
func isWithinRenderLimits(text string) bool {
	var punctuationCount, lineCount, maxPerLine int64
	for line := range strings.Lines(text) {
		var countInLine int64
		for i := range len(line) {
			if util.IsPunct(line[i]) || line[i] == '\n' {
				countInLine++
			}
		}
		punctuationCount, lineCount, maxPerLine = punctuationCount+countInLine, lineCount+1, max(maxPerLine, countInLine)
	}
	size := int64(len(text))
	return punctuationCount*size <= 100e6 && lineCount*maxPerLine <= 16*size
}

// renderLink renders an image as a link, so that nothing loads, and only the text of a link with any other scheme than these.
func renderLink(w io.Writer, source []byte, node ast.Node, isEntering bool, context renderer.Context) (ast.WalkStatus, error) {
	var destination, label string
	switch link := node.(type) {
	case *ast.Link:
		destination = link.Destination.Value(source)
	case *ast.Image:
		destination, label = link.Destination.Value(source), "Image: "
	case *ast.AutoLink:
		destination, label = link.Destination.Value(source), link.Label.Value(source)
	}
	scheme, _, hasScheme := strings.Cut(strings.ToLower(destination), ":")
	isAllowed := hasScheme && slices.Contains([]string{"http", "https", "mailto"}, scheme)
	// The writers are buffered, and Render reports their error.
	if isAllowed && isEntering {
		_, _ = io.WriteString(w, `<a href="`)
		_, _ = html.ContextLinkURLWriter(context).WriteString(destination)
		_, _ = io.WriteString(w, `" rel="noreferrer">`)
	}
	if isEntering {
		_, _ = html.ContextTextWriter(context).WriteString(label)
	} else if isAllowed {
		_, _ = io.WriteString(w, "</a>")
	}
	return ast.WalkContinue, nil
}
