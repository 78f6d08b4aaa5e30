package project

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// DecisionTag marks the notes that a summary lists as decisions.
	DecisionTag = "kind:decision"
	// maxComparedTags bounds the time that a warning may hold the lock.
	maxComparedTags = 2000
)

// NormalizeTags trims and lower-cases tags, and drops empty and repeated ones.
func NormalizeTags(tags []string) []string {
	var normalized []string
	for _, tag := range tags {
		tag = norm.NFC.String(strings.ToLower(strings.TrimSpace(tag)))
		if tag != "" {
			normalized = append(normalized, tag)
		}
	}
	if len(normalized) < 2 {
		return normalized
	}
	return removeDuplicates(normalized)
}

// TagCount is a tag and the number of records that have it.
type TagCount struct {
	Tag   string
	Count int
}

// CountTags returns the tags of projects, most used first.
func CountTags(projects ...*Project) []TagCount {
	counts := map[string]int{}
	for _, p := range projects {
		for _, todo := range p.Todos {
			for _, tag := range todo.Tags {
				counts[tag]++
			}
		}
		for _, note := range p.Log {
			for _, tag := range note.Tags {
				counts[tag]++
			}
		}
	}
	var tags []TagCount
	for tag := range maps.Keys(counts) {
		tags = append(tags, TagCount{tag, counts[tag]})
	}
	slices.SortFunc(tags, func(a, b TagCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Tag, b.Tag)) })
	return tags
}

// validateTags normalizes tags that are about to be stored, and warns of a new one that resembles one in use.
func (e *Editor) validateTags(tags []string) ([]string, error) {
	tags = NormalizeTags(tags)
	err := CheckSize("tags", len(tags), MaxTagCount, "items")
	for _, tag := range tags {
		err = cmp.Or(err, CheckName("tags", tag))
	}
	if err != nil || len(tags) == 0 {
		return nil, err
	}
	used := CountTags(e.Project)
	for _, tag := range tags {
		if slices.ContainsFunc(used, func(other TagCount) bool { return other.Tag == tag }) {
			continue
		}
		index := slices.IndexFunc(used[:min(len(used), maxComparedTags)], func(other TagCount) bool { return isSimilarTag(tag, other.Tag) })
		if index >= 0 {
			e.addWarning("The new tag %q resembles %q, which is in use.", tag, used[index].Tag)
		}
	}
	return tags, nil
}

// isSimilarTag ignores a shared prefix, so that topic:ui and topic:db differ. So do tags with different digits.
func isSimilarTag(a, b string) bool {
	prefix, _, hasPrefix := strings.Cut(a, ":")
	if hasPrefix && strings.HasPrefix(b, prefix+":") {
		a, b = a[len(prefix)+1:], b[len(prefix)+1:]
	}
	return IsTypo(a, b) && extractDigits(a) == extractDigits(b)
}

func extractDigits(text string) string { return string(filterSlice([]rune(text), unicode.IsDigit)) }
