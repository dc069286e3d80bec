package cache

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"os"
	"sync/atomic"
)

// A pack is one file, written by one run: the entries, then a record for each,
// then the number of records and their checksum. Each record has its entry's.
const (
	recordSize  = len(Key{}) + 12
	trailerSize = 8
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type pack struct {
	file *os.File
	// usedBytes is how much of it this run had a use for.
	usedBytes atomic.Int64
}

// record says where an entry is.
type record struct {
	key               Key
	offset, size, sum uint32
	pack              *pack
	used              atomic.Bool
	retained          atomic.Value
}

// readRecords returns none if the pack is cut short or damaged.
func (p *pack) readRecords() []record {
	info, err := p.file.Stat()
	if err != nil {
		return nil
	}
	trailer, end := make([]byte, trailerSize), info.Size()-trailerSize
	if _, err := p.file.ReadAt(trailer, end); err != nil {
		return nil
	}
	size := int64(binary.LittleEndian.Uint32(trailer)) * int64(recordSize)
	if size > end {
		return nil
	}
	data, ok := p.read(end-size, size, binary.LittleEndian.Uint32(trailer[4:]))
	if !ok {
		return nil
	}
	records := make([]record, len(data)/recordSize)
	for i := range records {
		r, fields := &records[i], data[i*recordSize:]
		fields = fields[copy(r.key[:], fields):]
		r.offset, r.size, r.sum = binary.LittleEndian.Uint32(fields), binary.LittleEndian.Uint32(fields[4:]), binary.LittleEndian.Uint32(fields[8:])
		r.pack = p
	}
	return records
}

func (p *pack) read(offset, size int64, sum uint32) (data []byte, ok bool) {
	data = make([]byte, size)
	_, err := p.file.ReadAt(data, offset)
	return data, err == nil && crc32.Checksum(data, castagnoli) == sum
}

func (r *record) read() (data []byte, ok bool) {
	return r.pack.read(int64(r.offset), int64(r.size), r.sum)
}

// packWriter writes a pack under a temporary name. After an error it writes
// nothing more, and finish reports it.
type packWriter struct {
	pack
	out     *bufio.Writer
	size    int
	records []byte
}

func (w *packWriter) add(key Key, data []byte) *record {
	r := &record{key: key, offset: uint32(w.size), size: uint32(len(data)), sum: crc32.Checksum(data, castagnoli), pack: &w.pack}
	_, _ = w.out.Write(data)
	w.size += len(data)
	w.records = append(w.records, key[:]...)
	for _, field := range []uint32{r.offset, r.size, r.sum} {
		w.records = binary.LittleEndian.AppendUint32(w.records, field)
	}
	return r
}

func (w *packWriter) finish() error {
	trailer := binary.LittleEndian.AppendUint32(nil, uint32(len(w.records)/recordSize))
	trailer = binary.LittleEndian.AppendUint32(trailer, crc32.Checksum(w.records, castagnoli))
	_, _ = w.out.Write(append(w.records, trailer...))
	return w.out.Flush()
}
