package reply

import "reflect"

// object builds a JSON object around items that are already encoded, which an encoder would scan again.
type object []byte

func (o *object) putKey(key string) {
	separator := `,"`
	if len(*o) == 0 {
		separator = `{"`
	}
	*o = append(append(append(*o, separator...), key...), `":`...)
}

func (o *object) putValue(key string, value any) {
	o.putKey(key)
	*o = append(*o, marshal(value)...)
}

func (o *object) putValueIfSet(key string, value any) {
	if !reflect.ValueOf(value).IsZero() {
		o.putValue(key, value)
	}
}

func (o *object) putList(key string, items []item) {
	o.putKey(key)
	*o = append(*o, '[')
	for i, it := range items {
		if i > 0 {
			*o = append(*o, ',')
		}
		*o = append(*o, it.encoded...)
	}
	*o = append(*o, ']')
}

func (o *object) putListIfAny(key string, items []item) {
	if len(items) > 0 {
		o.putList(key, items)
	}
}

// putItemIfAny takes a list of at most one item.
func (o *object) putItemIfAny(key string, items []item) {
	if len(items) > 0 {
		o.putKey(key)
		*o = append(*o, items[0].encoded...)
	}
}
