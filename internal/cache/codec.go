package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"reflect"

	"github.com/prunelint/prunelint/internal/object"
)

// Key names a recipe.
type Key [sha256.Size]byte

// KeyOf returns the key of a recipe, which takes in its type and every field.
func KeyOf[T any](recipe T) Key {
	v := reflect.ValueOf(&recipe).Elem()
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = encode(appendString((*buffer)[:0], v.Type().String()), v)
	return sha256.Sum256(*buffer)
}

var valueType = reflect.TypeFor[object.Value]()

// encode appends plain data: booleans, integers, strings, and slices, pointers and
// structs of those. encoding/gob would take longer to describe a type than an
// entry takes to read, and would copy every object.
func encode(out []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return appendString(out, v.String())
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields would describe each field, which takes longer than to copy it
			out = encode(out, v.Field(i))
		}
		return out
	case v.CanInt():
		return binary.AppendUvarint(out, uint64(v.Int()))
	case v.CanUint():
		return binary.AppendUvarint(out, v.Uint())
	case kind != reflect.Bool && kind != reflect.Pointer && kind != reflect.Slice:
		panic("cache: cannot encode a " + v.Type().String())
	case v.IsZero():
		return append(out, 0)
	case kind == reflect.Bool:
		return append(out, 1)
	case kind == reflect.Pointer:
		return encode(append(out, 1), v.Elem())
	}
	out = binary.AppendUvarint(out, uint64(v.Len())+1)
	for i := range v.Len() {
		out = encode(out, v.Index(i))
	}
	return out
}

func appendString(out []byte, s string) []byte {
	return append(binary.AppendUvarint(out, uint64(len(s))), s...)
}

// decoder reads what encode wrote, and trusts it. Strings share its memory.
type decoder struct{ rest string }

func (d *decoder) decode(v reflect.Value) {
	kind := v.Kind()
	if kind == reflect.Struct && v.Type() != valueType {
		for i := range v.NumField() { //nolint:modernize // Fields would describe each field, which takes longer than to copy it
			d.decode(v.Field(i))
		}
		return
	}
	switch n := d.number(); {
	case kind == reflect.Struct: // an object.Value, whose fields reflect can read but not set
		into, _ := reflect.TypeAssert[*object.Value](v.Addr())
		*into = object.Unpacked(object.Type(n), d.take(d.number()))
	case n == 0:
	case kind == reflect.String:
		v.SetString(d.take(n))
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(n)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.decode(v.Elem())
	default:
		v.Set(reflect.MakeSlice(v.Type(), int(n-1), int(n-1)))
		for i := range v.Len() {
			d.decode(v.Index(i))
		}
	}
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint([]byte(d.rest[:min(len(d.rest), binary.MaxVarintLen64)]))
	d.rest = d.rest[size:]
	return n
}

func (d *decoder) take(n uint64) (s string) {
	s, d.rest = d.rest[:n], d.rest[n:]
	return s
}
