package project

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const maxSimilarNames = 3

// FoldName removes the differences that project names match across.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsSpace(r) {
			return '-'
		}
		return r
	}, norm.NFC.String(cases.Fold().String(norm.NFD.String(strings.TrimSpace(name)))))
}

// IsSameName reports whether two spellings refer to one project.
func IsSameName(a, b string) bool { return a == b || FoldName(a) == FoldName(b) }

// FindSimilarNames returns the project names that name may be a typo or a variant of.
func (d *Data) FindSimilarNames(name string) []string {
	var similar []string
	folded := FoldName(name)
	for _, entry := range d.Entries {
		other := FoldName(entry.Name)
		if len(similar) < maxSimilarNames && (IsTypo(folded, other) || hasAffix(folded, other) || hasAffix(other, folded)) {
			similar = append(similar, entry.Name)
		}
	}
	return similar
}

func hasAffix(name, words string) bool {
	return strings.HasPrefix(name, words+"-") || strings.HasSuffix(name, "-"+words)
}

// IsTypo reports whether a and b are at most one edit apart, or two if they are long.
func IsTypo(a, b string) bool {
	runesA, runesB := []rune(a), []rune(b)
	shorterLength := min(len(runesA), len(runesB))
	switch {
	case shorterLength < 3:
		return a == b
	case shorterLength < 8:
		return isWithinEditDistance(runesA, runesB, 1)
	}
	return isWithinEditDistance(runesA, runesB, 2)
}

// isWithinEditDistance counts an insertion, deletion, substitution or transposition as one edit.
func isWithinEditDistance(a, b []rune, distance int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 || distance == 0 {
		return len(a)+len(b) <= distance
	}
	isTransposed := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return isWithinEditDistance(a[1:], b[1:], distance-1) || isWithinEditDistance(a[1:], b, distance-1) ||
		isWithinEditDistance(a, b[1:], distance-1) || isTransposed && isWithinEditDistance(a[2:], b[2:], distance-1)
}

// RepositoryLink ties a project to a git repository. It never leaves the machine.
type RepositoryLink struct {
	Origin  string `json:"origin,omitzero"` // the normalized URL
	CloneID string `json:"clone,omitzero"`
}

// HasClone reports whether the project is linked to the clone with this id.
func (h *Header) HasClone(cloneID string) bool {
	return cloneID != "" && slices.ContainsFunc(h.Repositories, func(link RepositoryLink) bool { return link.CloneID == cloneID })
}

// HasOrigin reports whether the project is linked to a clone of origin.
func (h *Header) HasOrigin(origin string) bool {
	return origin != "" && slices.ContainsFunc(h.Repositories, func(link RepositoryLink) bool { return link.Origin == origin })
}

// AddRepository records link, unless it is known or identifies nothing.
func (h *Header) AddRepository(link RepositoryLink) {
	if link != (RepositoryLink{}) && !slices.Contains(h.Repositories, link) {
		h.Repositories = append(slices.Clip(h.Repositories), link)
	}
}

// RemoveRepository removes the links to link's clone.
func (h *Header) RemoveRepository(link RepositoryLink) {
	h.Repositories = filterSlice(h.Repositories, func(other RepositoryLink) bool {
		return other != link && (link.CloneID == "" || other.CloneID != link.CloneID)
	})
}
