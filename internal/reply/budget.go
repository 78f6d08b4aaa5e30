package reply

import (
	"math"
	"slices"
)

// unlimited is a text length or a size that nothing reaches.
const unlimited = math.MaxInt32

// section is a list in a reply. It renders only the items that [fitSections] considers,
// so a reply from a huge store costs no more than one that just fits.
type section struct {
	count           int
	render          func(index int, clip *clipper) view // most important first
	minLength       int                                 // in characters; texts are shortened to this before items are dropped
	isEssential     bool                                // it gets room before the others
	isFirstRequired bool                                // its first item is shown even below minLength
	isFirstWhole    bool                                // its first item is never shortened, even past the limit
	// describeOmitted says what follows the first shownCount items, and how to get it.
	describeOmitted func(shownCount int) string

	items []item
	size  int
}

type item struct {
	view      view
	encoded   []byte
	size      int
	isLimited bool // a greater text length would lengthen it
}

// format encodes a view, and returns its size in the unit of the limit.
type format func(view) (encoded []byte, size int)

func (s *section) renderItem(encode format, index, textLength int) item {
	if index == 0 && s.isFirstWhole {
		textLength = unlimited
	}
	clip := clipper{maxLength: textLength}
	rendered := item{view: s.render(index, &clip)}
	rendered.encoded, rendered.size = encode(rendered.view)
	rendered.isLimited = clip.hasLimited
	return rendered
}

// fill adds items at minLength while they fit in room, and then lengthens the texts of a complete section.
func (s *section) fill(encode format, room int, mayLengthen bool) {
	s.items = slices.Grow(s.items, min(s.count-len(s.items), 128))
	for len(s.items) < s.count {
		next := s.renderItem(encode, len(s.items), s.minLength)
		isRequired := len(s.items) == 0 && s.isFirstRequired
		for length := s.minLength / 2; isRequired && next.size > room && length > 0; length /= 2 {
			next = s.renderItem(encode, 0, length)
		}
		if s.size+next.size > room && !isRequired {
			return
		}
		s.items, s.size = append(s.items, next), s.size+next.size
	}
	// A binary search for the greatest text length that fits. No text can be longer than the room.
	low, high := s.minLength, room
	for length := high; mayLengthen && length > low && s.isShortened(); {
		if s.tryLength(encode, length, room) {
			low = length
		} else {
			high = length
		}
		mayLengthen, length = high-low > low/50+1, int(math.Sqrt(float64(low+1)*float64(high)))
	}
}

// tryLength re-renders the shortened items with textLength, if they then fit in room.
func (s *section) tryLength(encode format, textLength, room int) bool {
	items, size := slices.Clone(s.items), s.size
	for i := 0; i < len(items) && size <= room; i++ {
		if items[i].isLimited {
			size -= items[i].size
			items[i] = s.renderItem(encode, i, textLength)
			size += items[i].size
		}
	}
	if size <= room {
		s.items, s.size = items, size
	}
	return size <= room
}

func (s *section) isShortened() bool {
	return slices.ContainsFunc(s.items, func(it item) bool { return it.isLimited })
}

func (s *section) isComplete() bool { return len(s.items) == s.count }

// fitSections fills sections, given in order of importance, so that together they
// take at most room. It shortens texts before it drops items, and reports whether it dropped none.
func fitSections(encode format, room int, sections []*section) (isComplete bool) {
	sections = slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.count == 0 })
	remaining := room
	grantEach := func(sections []*section, divisor int, mayLengthen bool) {
		for _, s := range sections {
			previousSize := s.size
			s.fill(encode, s.size+max(remaining, 0)/divisor, mayLengthen)
			remaining -= s.size - previousSize
		}
	}
	grantEach(sections, 1, false)
	isComplete = remaining >= 0 && !slices.ContainsFunc(sections, func(s *section) bool { return !s.isComplete() })
	if !isComplete && len(sections) > 1 {
		for _, s := range sections {
			s.items, s.size, remaining = nil, 0, room
		}
		grantEach(slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return !s.isEssential }), 1, false)
	}
	grantEach(sections, 2, true) // half of what remains, so that no section starves the later ones
	grantEach(sections, 1, false)
	grantEach(sections, 1, true)
	return isComplete
}
