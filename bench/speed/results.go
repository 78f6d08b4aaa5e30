package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// measurements holds the samples of each metric. Durations are in milliseconds.
type measurements struct {
	names   []string // in the order first recorded
	samples map[string][]float64
}

func (m *measurements) addSample(name string, value float64) {
	if m.samples == nil {
		m.samples = map[string][]float64{}
	}
	if m.samples[name] == nil {
		m.names = append(m.names, name)
	}
	m.samples[name] = append(m.samples[name], value)
}

func (m *measurements) recordDuration(name string, action func()) {
	start := time.Now()
	action()
	m.addSample(name, time.Since(start).Seconds()*1000)
}

// recordCall records the duration of a tool call, without encoding the request or checking the response.
func (m *measurements) recordCall(name string, c *client, tool string, arguments args) (response []byte) {
	request := encodeToolCall(tool, arguments)
	m.recordDuration(name, func() { response = c.roundTrip(request) })
	requireSuccess(tool, response)
	return response
}

func (m *measurements) getMedian(name string) float64 {
	sorted := slices.Sorted(slices.Values(m.samples[name]))
	return sorted[len(sorted)/2]
}

// formatNumber keeps two or three significant digits.
func formatNumber(value float64) string {
	decimals := 0
	if value < 2 {
		decimals = 2
	} else if value < 20 {
		decimals = 1
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

// table is a list of rows, each a label followed by its cells. The first row is the header.
type table [][]string

func (t *table) addCell(label, cell string) {
	index := slices.IndexFunc(*t, func(row []string) bool { return row[0] == label })
	if index < 0 {
		index = len(*t)
		*t = append(*t, []string{label})
	}
	(*t)[index] = append((*t)[index], cell)
}

// addRatios adds a cell for each metric: how many times smaller the median of
// subject is than that of reference, then both medians.
func (t *table) addRatios(subject, reference *measurements) {
	for _, name := range subject.names {
		subjectMedian, referenceMedian := subject.getMedian(name), reference.getMedian(name)
		t.addCell(name, fmt.Sprintf("**%s×** (%s / %s)",
			formatNumber(referenceMedian/subjectMedian), formatNumber(subjectMedian), formatNumber(referenceMedian)))
	}
}

func (t *table) formatMarkdown() string {
	var text strings.Builder
	for index, row := range *t {
		fmt.Fprintf(&text, "| %s |\n", strings.Join(row, " | "))
		if index == 0 {
			fmt.Fprintf(&text, "%s|\n", strings.Repeat("| --- ", len(row)))
		}
	}
	return text.String()
}
