package project

import (
	"cmp"
	"slices"
)

// mergeOrder lists the merged records, whichever side is ours. A side that reordered records decides their order.
func mergeOrder[R Record[R]](base, ours, theirs []R, merged map[recordKey]R) []R {
	listSurvivors := func(records []R) []R {
		survivors := make([]R, 0, len(records))
		for _, record := range records {
			survivor := merged[record.getKey()]
			if survivor != nil {
				survivors = append(survivors, survivor)
			}
		}
		return survivors
	}
	primary, secondary := listSurvivors(ours), listSurvivors(theirs)
	if !slices.Equal(primary, secondary) {
		ourOrder, theirOrder := getBaseOrder(base, ours, merged), getBaseOrder(base, theirs, merged)
		order := cmp.Or(
			slices.Compare(ourOrder, theirOrder),      // nil is the least
			cmp.Compare(len(primary), len(secondary)), // the longer side may be the result of an earlier merge
			slices.CompareFunc(primary, secondary, func(a, b R) int { return compareKeys(a.getKey(), b.getKey()) }))
		if order < 0 {
			primary, secondary = secondary, primary
		}
		primary = interleaveRecords(primary, secondary)
	}
	return interleaveRecords(primary, listSurvivors(base)) // both sides may lack a record
}

// getBaseOrder returns the indexes in base of a side's surviving records, in the side's order. It
// returns nil if the side kept the base's order, or has outdated records and so an outdated order.
func getBaseOrder[R Record[R]](base, side []R, merged map[recordKey]R) (order []int) {
	baseIndexes := make(map[recordKey]int, len(base))
	for i, record := range base {
		baseIndexes[record.getKey()] = i
	}
	for _, record := range side {
		index, isInBase := baseIndexes[record.getKey()]
		if isInBase && record.GetLatestTime() < base[index].GetLatestTime() {
			return nil
		}
		if isInBase && merged[record.getKey()] != nil {
			order = append(order, index)
		}
	}
	if slices.IsSorted(order) {
		return nil
	}
	return order
}

// interleaveRecords inserts the records that only secondary has after the shared
// record that precedes them there. Where both lists have additions, the older comes first.
func interleaveRecords[R Record[R]](primary, secondary []R) []R {
	if slices.Equal(primary, secondary) {
		return primary
	}
	isInPrimary := make(map[R]bool, len(primary))
	for _, record := range primary {
		isInPrimary[record] = true
	}
	var anchor R // nil stands for the start
	additions, isShared := map[R][]R{}, make(map[R]bool, len(secondary))
	for _, record := range secondary {
		if isInPrimary[record] {
			anchor, isShared[record] = record, true
		} else {
			additions[anchor] = append(additions[anchor], record)
		}
	}
	pending, result := additions[nil], make([]R, 0, len(primary))
	for _, record := range primary {
		for len(pending) > 0 && (isShared[record] || compareKeys(pending[0].getKey(), record.getKey()) < 0) {
			result, pending = append(result, pending[0]), pending[1:]
		}
		result = append(result, record)
		if isShared[record] {
			pending = additions[record]
		}
	}
	return append(result, pending...)
}
