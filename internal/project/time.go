package project

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

// Time is an instant in microseconds since the zero [time.Time]. As a number it
// is cheap to compare in a pass over every record. Zero is null in JSON.
type Time int64

const millisecond Time = 1000

var unixEpoch = -time.Time{}.UnixMicro()

func convertTime(t time.Time) Time { return Time(t.UnixMicro() + unixEpoch) }

// NewTime returns t truncated to milliseconds, the precision of new records.
func NewTime(t time.Time) Time { return convertTime(t.Truncate(time.Millisecond)) }

// IsZero reports whether the time is missing.
func (t Time) IsZero() bool { return t == 0 }

// ToLocal returns the time in this machine's time zone.
func (t Time) ToLocal() time.Time { return time.UnixMicro(int64(t) - unixEpoch) }

// ensureAfter returns t, or a time just after previous if t is not later.
func (t Time) ensureAfter(previous Time) Time {
	if previous.ToLocal().UTC().Add(time.Millisecond).Year() > 9999 { // RFC 3339 has no later year
		return previous
	}
	return max(t, previous+millisecond)
}

// MarshalJSON writes milliseconds, or microseconds if the file had them.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	// The RFC3339 layout has a fast path in the time package, which a layout with a fixed fraction lacks.
	text := t.ToLocal().UTC().AppendFormat(append(make([]byte, 0, 32), '"'), time.RFC3339)
	fraction := strconv.Itoa(int(1e6 + t%1e6))[1:]
	if t%millisecond == 0 {
		fraction = fraction[:3]
	}
	return append(append(append(text[:len(text)-1], '.'), fraction...), `Z"`...), nil
}

// UnmarshalText implements [ParseTimestamp] for JSON.
func (t *Time) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTimestamp(string(text))
	return err
}

// ParseTimestamp reads a timestamp as programs and people write it. With no zone it is UTC.
func ParseTimestamp(text string) (Time, error) {
	parsed, ok := parseTime(text, time.UTC)
	timestamp := convertTime(parsed)
	// An offset can move a time into a year that RFC 3339 cannot represent.
	if !ok || timestamp < 0 || parsed.UTC().Year() > 9999 {
		return 0, errors.New("a timestamp looks like 2027-03-01T10:30:00Z")
	}
	return timestamp, nil
}

func parseTime(text string, defaultZone *time.Location) (time.Time, bool) {
	parsed, err := time.Parse(time.RFC3339, text)
	if err == nil {
		return parsed, true
	}
	text = strings.ReplaceAll(strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1), " ", "")
	text = strings.Replace(text, "UTC", "Z", 1)
	for _, clockLayout := range []string{"T15:04:05", "T15:04", ""} {
		for _, zoneLayout := range []string{"", "Z07:00", "Z0700", "Z07"} {
			parsed, err = time.ParseInLocation(time.DateOnly+clockLayout+zoneLayout, text, defaultZone)
			if err == nil {
				return parsed, true
			}
		}
	}
	return time.Time{}, text == ""
}

// Date is a day in the server's time zone (2027-03-01), or an instant.
type Date string

// The directions in which a duration such as "7d" can count from now.
const (
	past   = -1
	future = 1
)

// parseDate reads a date argument in now's time zone. An empty one stays empty.
func parseDate(argument, text string, now time.Time, direction int) (Date, error) {
	if text == "" {
		return "", nil
	}
	date := Date(resolveRelativeDate(strings.TrimSpace(text), now, direction))
	_, err := time.Parse(time.RFC3339, string(date))
	if err != nil && len(date) > len(time.DateOnly) {
		parsed, ok := parseTime(string(date), now.Location())
		if ok {
			date = Date(parsed.Format(time.RFC3339))
		}
	}
	_, _, ok := date.getSpan(time.UTC)
	if date != "" && !ok {
		return "", NewArgumentError(argument, "is not a date: %.40q", text).
			WithAction(ActionCorrect, now.Format(time.DateOnly), now.Format(time.RFC3339), "7d", "yesterday", "tomorrow", "or as today")
	}
	return date, nil
}

func resolveRelativeDate(text string, now time.Time, direction int) string {
	word := strings.ToLower(text)
	dayOffset, isNamedDay := map[string]int{"yesterday": -1, "today": 0, "tomorrow": 1}[word]
	if isNamedDay {
		return now.AddDate(0, 0, dayOffset).Format(time.DateOnly)
	}
	digits := strings.TrimRight(word, "hdw")
	count, err := strconv.ParseUint(digits, 10, 16)
	hoursPerUnit := map[string]int{"h": 1, "d": 24, "w": 7 * 24}[word[len(digits):]]
	hours := direction * int(count) * hoursPerUnit
	switch {
	case err != nil || hoursPerUnit == 0:
		return text
	case hoursPerUnit == 1:
		return now.Add(time.Duration(hours) * time.Hour).Format(time.RFC3339)
	}
	return now.AddDate(0, 0, hours/24).Format(time.DateOnly)
}

// UnmarshalText reads a date from the file. An unreadable one is an error, because it would never be overdue.
func (d *Date) UnmarshalText(text []byte) error {
	*d = Date(strings.TrimSpace(string(text)))
	_, _, ok := d.getSpan(time.UTC)
	if !ok && *d != "" {
		return errors.New("a date looks like 2027-03-01")
	}
	return nil
}

// getSpan returns when the date starts and ends. ok is false if it is empty or unreadable.
func (d Date) getSpan(zone *time.Location) (start, end Time, ok bool) {
	if len(d) <= len(time.DateOnly) {
		day, err := time.ParseInLocation(time.DateOnly, string(d), zone)
		return convertTime(day), convertTime(day.AddDate(0, 0, 1)), err == nil
	}
	start, err := ParseTimestamp(string(d))
	return start, start, err == nil
}

// IsOverdue reports whether the todo is open and its due date has passed.
func (t *Todo) IsOverdue(now time.Time) bool {
	if t.Done || t.Due == "" {
		return false
	}
	_, end, ok := t.Due.getSpan(now.Location())
	return ok && NewTime(now) >= end
}
