package importer

import (
	"fmt"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// maxListDepth bounds the parse time, because goldmark's cost for a line is proportional to its depth.
const maxListDepth = 50

// parseBlocks parses only the block structure: text stays as typed, and
// goldmark's inline parsers can take quadratic time.
func parseBlocks(source []byte) (ast.Node, error) {
	var isTooDeep bool
	var blockParsers []util.PrioritizedValue[parser.BlockParser]
	for priority, blockParser := range []parser.BlockParser{
		parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewCodeBlockParser(), parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(),
		parser.NewHTMLBlockParser(), parser.NewParagraphParser(),
	} {
		blockParsers = append(blockParsers, util.Prioritized[parser.BlockParser](depthLimiter{blockParser, &isTooDeep}, priority))
	}
	document := parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(blockParsers...)).Parse(source)
	if isTooDeep {
		return nil, fmt.Errorf("the checklist is nested more than %d levels deep", maxListDepth)
	}
	return document, nil
}

// depthLimiter opens no block below maxListDepth.
type depthLimiter struct {
	parser.BlockParser

	isTooDeep *bool
}

func (l depthLimiter) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node.Parent() != nil; node = node.Parent() {
		depth++
	}
	// Each level is a list and an item, and goldmark requires that a list gets its item.
	if depth > 2*maxListDepth && parent.Kind() != ast.KindList {
		*l.isTooDeep = true
		return nil, parser.NoChildren
	}
	return l.BlockParser.Open(parent, reader, context)
}

// getLines returns the lines of a leaf block. A container has none.
func getLines(node ast.Node) []text.Segment {
	switch block := node.(type) {
	case *ast.CodeBlock:
		return block.Value.Segments()
	case *ast.HTMLBlock:
		return block.Value.Segments()
	case ast.BlockNode:
		return block.Source()
	}
	return nil
}
