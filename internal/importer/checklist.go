package importer

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"

	"todo-context/internal/project"
)

const maxChecklistBytes = 8 << 20

type checklistReader struct {
	adjustmentLog

	source       []byte
	items        []project.ChecklistItem
	descriptions [][]string // the blocks of each item
	headingTags  [6]string  // by level
	bodyOffset   int        // where the front matter ends
	lineOffset   int        // the offset of the last line that was reported
	lineNumber   int        // its number

	checkboxPattern, malformedItemPattern, linkTargetPattern *regexp.Regexp
}

// parseChecklist returns the task items in order. An item's first paragraph is its title, and
// the rest, without nested tasks, is its description. Quotes and code contain no items.
func parseChecklist(markdown string) (Result, error) {
	if len(markdown) > maxChecklistBytes {
		return Result{}, fmt.Errorf("%w; a checklist may have %d MiB at most", ErrUnrecognized, maxChecklistBytes>>20)
	}
	r := checklistReader{
		source:     []byte(strings.ReplaceAll(markdown, "\u00a0", " ")), // word processors paste no-break spaces
		lineNumber: 1,
		// A letter or digit in brackets is a label or a citation, and "[x](" and "[x][" start links.
		checkboxPattern:      regexp.MustCompile(`^\[([xX]|[^\pL\pN\]]?)\x{fe0f}?\](?:\*\s|([^(\[])|$)`),
		malformedItemPattern: regexp.MustCompile(`^(?:\s*\S{0,8}\s*\[[ xX/~!-]?\]\*?|\[\pL\])\s+\S`),
		linkTargetPattern:    regexp.MustCompile(`\]\([^)]*\)`),
	}
	// Front matter has no blank line after its delimiter, unlike a typical thematic break.
	if bytes.HasPrefix(r.source, []byte("---\n")) && !bytes.HasPrefix(r.source, []byte("---\n\n")) {
		r.bodyOffset = bytes.Index(r.source, []byte("\n---"))
	}
	document, err := parseBlocks(r.source)
	if err != nil {
		return Result{}, err
	}
	r.readSiblings(document.FirstChild(), -1, false)
	if r.items == nil {
		return Result{}, fmt.Errorf("it has no checklist item; %w", ErrUnrecognized)
	}
	for i, blocks := range r.descriptions {
		r.items[i].Description = strings.Trim(strings.Join(blocks, "\n"), "\n")
	}
	return Result{Checklist: r.items, Warnings: r.formatWarnings()}, nil
}

// readSiblings reads node and its later siblings, which are inside the item at parentIndex, or -1.
func (r *checklistReader) readSiblings(node ast.Node, parentIndex int, isQuoted bool) {
	for ; node != nil; node = node.NextSibling() {
		switch {
		case !isQuoted && r.readItem(node, parentIndex):
		case node.Kind() == ast.KindHeading && node.Parent().Kind() == ast.KindDocument:
			r.reportMalformedItems(node, 0)
			r.readHeading(node.(*ast.Heading))
		case len(getLines(node)) == 0:
			r.readSiblings(node.FirstChild(), parentIndex, isQuoted || node.Kind() == ast.KindBlockquote)
		default:
			code, isCode := node.(*ast.CodeBlock)
			if !isQuoted && (!isCode || code.CodeBlockKind == ast.CodeBlockKindIndented) {
				r.reportMalformedItems(node, 0)
			}
			if parentIndex >= 0 {
				r.descriptions[parentIndex] = append(r.descriptions[parentIndex], r.formatBlock(node))
			}
		}
	}
}

// readItem reads node and its children if it is a list item with a checkbox and a title.
func (r *checklistReader) readItem(node ast.Node, parentIndex int) (isItem bool) {
	first := node.FirstChild()
	if node.Kind() != ast.KindListItem || first == nil || first.Kind() != ast.KindParagraph && first.Kind() != ast.KindHeading {
		return false
	}
	paragraph := r.getText(first)
	match := r.checkboxPattern.FindStringSubmatch(paragraph)
	if match == nil {
		return false
	}
	item := project.ChecklistItem{Title: project.CollapseWhitespace(match[2] + paragraph[len(match[0]):]), ParentIndex: parentIndex}
	if item.Title == "" {
		return false
	}
	switch strings.TrimSpace(match[1]) {
	case "x", "X", "✓", "✔", "✅":
		item.Status = project.StatusDone
	case "-", "~", "/":
		item.Status = project.StatusInProgress
	case "", "!":
	default:
		r.reportLine(unknownMark, getLines(first)[0].Start)
	}
	item.Tags = project.NormalizeTags(r.headingTags[:])
	r.items, r.descriptions = append(r.items, item), append(r.descriptions, nil)
	r.reportMalformedItems(first, 1)
	r.readSiblings(first.NextSibling(), len(r.items)-1, false)
	return true
}

func (r *checklistReader) readHeading(heading *ast.Heading) {
	clear(r.headingTags[heading.Level-1:])
	// Markdown reads the comments and the last line of YAML front matter as headings.
	lines := getLines(heading)
	if len(lines) == 0 || lines[0].Start < r.bodyOffset || r.isExportTitle(heading) || r.isExportTitle(heading.PreviousSibling()) {
		return
	}
	tag, _ := cutRunes(formatTag(r.linkTargetPattern.ReplaceAllString(r.getText(heading), "")), project.MaxNameLength)
	r.headingTags[heading.Level-1] = tag
}

// isExportTitle reports whether node is the "# name (status)" that precedes "## Todos" in our own export.
func (r *checklistReader) isExportTitle(node ast.Node) bool {
	title, isHeading := node.(*ast.Heading)
	if !isHeading || title.Level != 1 || !strings.HasSuffix(r.getText(title), ")") {
		return false
	}
	next, isHeading := title.NextSibling().(*ast.Heading)
	return isHeading && next.Level == 2 && r.getText(next) == "Todos"
}

func (r *checklistReader) reportMalformedItems(node ast.Node, firstLineIndex int) {
	for _, line := range getLines(node)[firstLineIndex:] {
		if r.malformedItemPattern.Match(line.Bytes(r.source)) {
			r.reportLine(malformedItem, line.Start)
		}
	}
}

// reportLine counts lines from the previous report, to stay linear. Offsets only increase.
func (r *checklistReader) reportLine(kind adjustment, offset int) {
	r.lineNumber += bytes.Count(r.source[r.lineOffset:offset], []byte("\n"))
	r.lineOffset = offset
	r.addLine(kind, r.lineNumber)
}

func (r *checklistReader) getText(node ast.Node) string {
	var lines []string
	for _, line := range getLines(node) {
		lines = append(lines, strings.TrimRight(line.Str(r.source), " \t\n"))
	}
	return strings.Join(lines, "\n")
}

// formatBlock returns a block's text with the markup that keeps its meaning in a description.
func (r *checklistReader) formatBlock(node ast.Node) string {
	switch {
	case node.Kind() == ast.KindCodeBlock:
		return "```\n" + r.getText(node) + "\n```"
	case node.Parent().Kind() == ast.KindListItem && node.PreviousSibling() == nil:
		return "- " + r.getText(node)
	}
	return "\n" + r.getText(node)
}
