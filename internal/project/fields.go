package project

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A fieldGroup is the struct fields that change as one unit. Groups are read from the
// struct's tags, so that merging, undoing and sign-off cover a new field with no further code.
type fieldGroup struct {
	name     string
	indexes  []int
	isScalar bool // otherwise a set or a map, which merges item by item
}

var fieldGroupCache sync.Map // by reflect.Type

func getFieldGroups(structType reflect.Type) []fieldGroup {
	cached, isCached := fieldGroupCache.Load(structType)
	if isCached {
		return cached.([]fieldGroup)
	}
	var groups []fieldGroup
	for field := range structType.Fields() {
		jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name := cmp.Or(field.Tag.Get("merge"), jsonName, "extra")
		index := slices.IndexFunc(groups, func(group fieldGroup) bool { return group.name == name })
		if index >= 0 {
			groups[index].indexes = append(groups[index].indexes, field.Index[0])
		} else if name != "-" {
			groups = append(groups, fieldGroup{name, []int{field.Index[0]}, field.Type.Kind() != reflect.Slice && field.Type.Kind() != reflect.Map})
		}
	}
	fieldGroupCache.Store(structType, groups)
	return groups
}

func (g fieldGroup) isEqual(a, b reflect.Value) bool {
	return !slices.ContainsFunc(g.indexes, func(i int) bool { return !isEqualReflected(a.Field(i), b.Field(i)) })
}

func (g fieldGroup) getValues(record reflect.Value) []any {
	values := make([]any, len(g.indexes))
	for i, index := range g.indexes {
		values[i] = record.Field(index).Interface()
	}
	return values
}

func isEqualValue[V any](a, b V) bool {
	return isEqualReflected(reflect.ValueOf(a), reflect.ValueOf(b))
}

// isEqualReflected treats nil and empty collections as equal.
func isEqualReflected(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Slice, reflect.Map:
		return a.Len() == b.Len() && (a.Len() == 0 || reflect.DeepEqual(a.Interface(), b.Interface()))
	case reflect.Struct:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return a.Equal(b)
}

func (g fieldGroup) copyValues(target, source reflect.Value) {
	for _, index := range g.indexes {
		target.Field(index).Set(source.Field(index))
	}
}

// listChangedGroups returns the field groups in which two pointers to structs differ.
func listChangedGroups[P any](before, after P) []fieldGroup {
	beforeValue, afterValue := reflect.ValueOf(before).Elem(), reflect.ValueOf(after).Elem()
	return filterSlice(getFieldGroups(beforeValue.Type()), func(group fieldGroup) bool { return !group.isEqual(beforeValue, afterValue) })
}

func listChangedFields[P any](before, after P) (names []string) {
	for _, group := range listChangedGroups(before, after) {
		names = append(names, group.name)
	}
	return names
}

func hasEqualFields[P any](a, b P) bool { return len(listChangedGroups(a, b)) == 0 }

// isEqualRecord also compares the times of the last change.
func isEqualRecord[R Record[R]](a, b R) bool {
	return a == b || a.getLine() != "" && a.getLine() == b.getLine() ||
		a.GetLatestTime() == b.GetLatestTime() && getErasedTime(a) == getErasedTime(b) && hasEqualFields(a, b)
}

// A fieldConflict is a field group that both sides changed to different values.
type fieldConflict struct {
	name       string // the group's
	key        string // of the attachment or unknown key, if the group has keys
	lostValue  any    // of the group's first field
	isOursLost bool
}

// fieldMerger makes a three-way merge of two structs.
type fieldMerger struct {
	order     int // positive if ours wins conflicts, negative if theirs does; zero compares the values
	conflicts []fieldConflict
}

// mergeFields merges the changes from base to theirs into ours, which must be mutable. All three are pointers to structs.
func mergeFields[P any](base, ours, theirs P, order int) []fieldConflict {
	merger := fieldMerger{order: order}
	baseValue, ourValue, theirValue := reflect.ValueOf(base).Elem(), reflect.ValueOf(ours).Elem(), reflect.ValueOf(theirs).Elem()
	for _, group := range getFieldGroups(baseValue.Type()) {
		if group.isEqual(ourValue, theirValue) || group.isEqual(baseValue, theirValue) {
			continue
		}
		if group.isEqual(baseValue, ourValue) || merger.mergeGroup(group, baseValue, ourValue, theirValue) {
			group.copyValues(ourValue, theirValue)
		}
	}
	return merger.conflicts
}

// assumeCleared prepares a merge that has only default values for a base. Where just the older side has a
// value, the newer may have cleared it: that value is put in the mutable base, and returned as a conflict.
func assumeCleared[P any](base, older, newer P, isOursOlder bool) (conflicts []fieldConflict) {
	baseValue, olderValue := reflect.ValueOf(base).Elem(), reflect.ValueOf(older).Elem()
	for _, group := range listChangedGroups(base, older) {
		isLink := group.name == "parent_id" // links are united, as sets are
		if group.isScalar && !isLink && group.isEqual(baseValue, reflect.ValueOf(newer).Elem()) {
			group.copyValues(baseValue, olderValue)
			conflicts = append(conflicts, fieldConflict{name: group.name, lostValue: group.getValues(olderValue)[0], isOursLost: isOursOlder})
		}
	}
	return conflicts
}

// mergeGroup handles a group that both sides changed. It merges a collection in place; otherwise it reports whether theirs wins.
func (m *fieldMerger) mergeGroup(group fieldGroup, base, ours, theirs reflect.Value) (takesTheirs bool) {
	baseField, theirField := group.getValues(base)[0], group.getValues(theirs)[0]
	switch field := ours.Field(group.indexes[0]).Addr().Interface().(type) {
	case *[]string:
		*field = mergeSets(baseField.([]string), *field, theirField.([]string))
	case *[]ID:
		*field = mergeSets(baseField.([]ID), *field, theirField.([]ID))
	case *[]RepositoryLink:
		*field = mergeSets(baseField.([]RepositoryLink), *field, theirField.([]RepositoryLink))
	case *Extra:
		*field = mergeMaps(m, group.name, baseField.(Extra), *field, theirField.(Extra))
	case *[]Attachment:
		merged := mergeMaps(m, group.name, indexAttachments(baseField.([]Attachment)), indexAttachments(*field), indexAttachments(theirField.([]Attachment)))
		*field = slices.SortedFunc(maps.Values(merged), func(a, b Attachment) int { return cmp.Compare(a.Name, b.Name) })
	default:
		return m.resolveConflict(group.name, "", group.getValues(ours), group.getValues(theirs))
	}
	return false
}

func (m *fieldMerger) resolveConflict(name, key string, ours, theirs []any) (takesTheirs bool) {
	takesTheirs = cmp.Or(m.order, cmp.Compare(fmt.Sprintf("%#v", ours), fmt.Sprintf("%#v", theirs))) < 0
	conflict := fieldConflict{name: name, key: key, lostValue: theirs[0], isOursLost: takesTheirs}
	if takesTheirs {
		conflict.lostValue = ours[0]
	}
	m.conflicts = append(m.conflicts, conflict)
	return takesTheirs
}

// mergeSets returns the base's remaining values in their order, then both sides' additions, sorted.
func mergeSets[V comparable](base, ours, theirs []V) []V {
	kept := filterSlice(base, func(value V) bool { return slices.Contains(ours, value) && slices.Contains(theirs, value) })
	added := filterSlice(removeDuplicates(slices.Concat(ours, theirs)), func(value V) bool { return !slices.Contains(base, value) })
	slices.SortFunc(added, func(a, b V) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return append(kept, added...)
}

// mergeMaps merges key by key. The zero value stands for a missing key, and an edit beats a removal.
func mergeMaps[V any](m *fieldMerger, name string, base, ours, theirs map[string]V) map[string]V {
	merged := map[string]V{}
	maps.Copy(merged, ours)
	keys := slices.Concat(slices.Collect(maps.Keys(ours)), slices.Collect(maps.Keys(theirs)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		_, isInOurs := ours[key]
		theirValue, isInTheirs := theirs[key]
		switch {
		case isEqualValue(ours[key], theirValue) || isEqualValue(base[key], theirValue):
		case !isInTheirs:
			if isEqualValue(base[key], ours[key]) {
				delete(merged, key)
			}
		case !isInOurs || isEqualValue(base[key], ours[key]) || m.resolveConflict(name, key, []any{ours[key]}, []any{theirValue}):
			merged[key] = theirValue
		}
	}
	return merged
}

func indexAttachments(attachments []Attachment) map[string]Attachment {
	index := map[string]Attachment{}
	for _, attachment := range attachments {
		index[attachment.Name] = attachment
	}
	return index
}
