package project

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// maxErasedLength bounds the search for the end of an erased string. A private key fits.
const maxErasedLength = 8 << 10

// reconcileErasures applies the newer erasure to the other side of a merge, and to the base, which may be nil.
func reconcileErasures[R Record[R]](base, ours, theirs R) (_, _, _ R) {
	if getErasedTime(ours) == getErasedTime(theirs) {
		return base, ours, theirs
	}
	if getErasedTime(ours) < getErasedTime(theirs) {
		base, theirs, ours = reconcileErasures(base, theirs, ours)
		return base, ours, theirs
	}
	newer, older := ours.clone(), theirs.clone()
	_, newerErased := newer.getTimes()
	_, olderErased := older.getTimes()
	hasBothErased := *olderErased > getErasedTime(base)
	if hasBothErased { // each side may still hold what the other erased
		repeatErasure(older, newer)
		if !hasEqualFields(newer, ours) {
			*newerErased += millisecond
		}
	}
	replace := adoptErasure(older, newer, hasBothErased)
	if replace != nil && base != nil {
		base = base.clone()
		base.mapText(replace)
	}
	*olderErased = *newerErased
	return base, newer, older
}

// adoptErasure erases from a mutable target what was erased in source, and returns that replacement.
// If comparing the two does not reveal the erased strings, target takes all of source's text, and the result is nil.
// Equal erased texts are enough only with mayBeErased, because source may have erased a string that it no longer held.
func adoptErasure[R Record[R]](target, source R, mayBeErased bool) (replace func(string) string) {
	replace = func(text string) string { return text }
	erasedTexts := filterSlice(listTexts(source), func(text string) bool { return strings.Contains(text, ErasedText) })
	isRevealed := erasedTexts != nil && !isBlank(source)
	isErased := mayBeErased
	for i := 0; isRevealed && i < len(erasedTexts); i++ {
		texts := listTexts(target)
		if slices.Contains(texts, erasedTexts[i]) {
			continue
		}
		secret := findErasedString(erasedTexts[i], texts)
		isRevealed = secret != ""
		if isRevealed {
			previous, next := replace, NewTextErasure(secret, 0).replaceText
			replace = func(text string) string { return next(previous(text)) }
			target.mapText(next)
			isErased = true
		}
	}
	if !isRevealed || !isErased {
		target.copyText(source)
		return nil
	}
	return replace
}

// findErasedString returns the string whose erasure turns one of originals into erased, or "".
func findErasedString(erased string, originals []string) string {
	for _, original := range originals {
		count := strings.Count(erased, ErasedText) - strings.Count(original, ErasedText)
		if count <= 0 {
			continue
		}
		start := measureCommonPrefix(erased, original)
		end := start + (len(original)-len(erased))/count + len(ErasedText)
		isAnchored := strings.TrimPrefix(erased, tagMarker) != ErasedText // a bare mark would match any text
		if start < end && end <= len(original) && isAnchored && strings.ReplaceAll(original, original[start:end], ErasedText) == erased {
			return original[start:end]
		}
	}
	return ""
}

func measureCommonPrefix(a, b string) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	for length > 0 && length < len(a) && !utf8.RuneStart(a[length]) {
		length--
	}
	return length
}

// repeatErasure removes from a mutable target whatever may have been erased in source, which is not known.
func repeatErasure[R Record[R]](source, target R) {
	if isBlank(source) {
		target.blankText()
		return
	}
	sourceTexts, targetTexts := listTexts(source), listTexts(target)
	var erasedTexts []string // whose erasure target may lack
	for i, text := range sourceTexts {
		isErasedFurther := i < len(targetTexts) && strings.Contains(targetTexts[i], ErasedText) && containsParts(text, targetTexts[i])
		if strings.Contains(text, ErasedText) && !isErasedFurther && !slices.Contains(targetTexts, text) {
			erasedTexts = append(erasedTexts, text)
		}
	}
	target.mapText(func(text string) string {
		if text == "" || erasedTexts == nil || slices.ContainsFunc(sourceTexts, func(source string) bool { return containsParts(source, text) }) {
			return text
		}
		var candidates []string
		for _, erased := range erasedTexts {
			candidates = append(candidates, intersectTexts(erased, text))
		}
		return slices.MaxFunc(candidates, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	})
}

// containsParts reports whether source has, in order, each part of text that is not erased.
func containsParts(source, text string) (isFound bool) {
	for part := range strings.SplitSeq(text, ErasedText) {
		_, source, isFound = strings.Cut(source, part)
		if !isFound {
			break
		}
	}
	return isFound
}

// isBlank reports whether all of a record's text is erased.
func isBlank[R Record[R]](record R) bool {
	blank := record.clone()
	blank.blankText()
	return hasEqualFields(blank, record)
}

// eraseConflictNotes blanks the conflict notes that the other side wrote before it knew that their todo was erased.
func (p *Project) eraseConflictNotes() {
	erasedTimes := map[ID]Time{}
	for _, todo := range p.Todos {
		if todo.Erased != 0 && isBlank(todo) {
			erasedTimes[todo.ID] = todo.Erased
		}
	}
	for i, note := range p.Log {
		if note.Timestamp < erasedTimes[note.TodoID] && note.isConflictNoteOf(note.TodoID) {
			p.Log[i] = note.clone()
			p.Log[i].blankText()
			p.Log[i].Erased = max(erasedTimes[note.TodoID], note.Erased+millisecond)
		}
	}
}

func listTexts[R Record[R]](record R) (texts []string) {
	record.clone().mapText(func(text string) string {
		texts = append(texts, text)
		return text
	})
	return texts
}

func containsErasedText[R Record[R]](record R) bool {
	return slices.ContainsFunc(listTexts(record), func(text string) bool { return strings.Contains(text, ErasedText) })
}

// intersectTexts aligns two erased versions of one text. Each part that it keeps is in both, so neither erased it.
func intersectTexts(a, b string) string {
	var result strings.Builder
	for {
		length := measureCommonPrefix(a, b)
		result.WriteString(a[:length])
		a, b = a[length:], b[length:]
		if a == b {
			return result.String()
		}
		if !strings.HasPrefix(a, ErasedText) {
			a, b = b, a
		}
		if !strings.HasSuffix(result.String(), ErasedText) {
			result.WriteString(ErasedText)
		}
		rest, isErased := strings.CutPrefix(a, ErasedText)
		offset := findResumption(rest, b)
		if !isErased || offset < 0 {
			return result.String() + strings.TrimPrefix(findCommonSuffix(rest, b), ErasedText)
		}
		a, b = rest, b[offset:]
	}
}

func findCommonSuffix(a, b string) string {
	length := 0
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	return strings.ToValidUTF8(a[len(a)-length:], "")
}

// findResumption returns the offset in text of the longest prefix of rest that it has, up to 32 bytes, or -1.
func findResumption(rest, text string) int {
	for length := min(len(rest), 32); length > 0; length-- {
		offset := strings.Index(text[:min(len(text), maxErasedLength)], rest[:length])
		if offset >= 0 {
			return offset
		}
	}
	return -1
}

// eraseMergedStatuses erases a project's status in each copy if the note that set it is erased in notes.
func eraseMergedStatuses(notes map[recordKey]*Note, copies ...*Project) (headers []Header) {
	replacements := map[string]string{}
	for _, p := range copies {
		for _, note := range p.Log {
			merged := notes[note.getKey()]
			if note.Status != "" && merged != nil && merged.Erased > note.Erased {
				replacements[note.Status] = merged.Status
			}
		}
	}
	for _, p := range copies {
		header := p.Header
		header.Status = cmp.Or(replacements[header.Status], header.Status)
		headers = append(headers, header)
	}
	return headers
}
