package memory

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// sketch keeps two bits of each dimension: whether it is other than zero, and
// whether it is negative. They alternate in words of 64.
func sketch(vector []byte) []byte {
	packed := make([]byte, (len(vector)+63)/64*16)
	for i, x := range vector {
		at, bit := i/64*16+i%64/8, byte(1)<<(i%8)
		if x != 0 {
			packed[at] |= bit
		}
		if int8(x) < 0 {
			packed[at+8] |= bit
		}
	}
	return packed
}

// sketches are all that an open store holds in memory. They are small enough to
// compare every one with a query, and good enough to say which vectors to read.
type sketches struct {
	space           space
	serial, dropped int64
	ids             []int64
	bits            []byte
}

// staleSketches is how many sketches of deleted memories may take up places in a shortlist.
const staleSketches = shortlistLength / 3

// refresh loads what is new, whichever process wrote it.
func (k *sketches) refresh(t *txn, sp space) {
	var dropped, id int64
	if t.one(`SELECT dropped FROM state`, nil, &dropped); k.space != sp || dropped-k.dropped > staleSketches {
		*k = sketches{space: sp, dropped: dropped}
	}
	var packed []byte
	var serial int64
	t.each(`SELECT serial, id, bits FROM sketches WHERE serial > ? ORDER BY serial`, []any{k.serial}, func() {
		k.serial, k.ids, k.bits = serial, append(k.ids, id), append(k.bits, packed...)
	}, &serial, &id, &packed)
}

func (k *sketches) nearest(vector []byte, allowed func(int64) bool) []int64 {
	var best shortlist
	query := sketch(vector)
	word := binary.LittleEndian.Uint64
	for i, id := range k.ids {
		other := k.bits[i*len(query):][:len(query)]
		agree, size := 0, 1
		for at := 0; at+16 <= len(query); at += 16 {
			q, o := query[at:at+16], other[at:at+16]
			both := word(q) & word(o)
			agree += bits.OnesCount64(both) - 2*bits.OnesCount64(both&(word(q[8:])^word(o[8:])))
			size += bits.OnesCount64(word(o))
		}
		if allowed(id) {
			best.offer(id, float64(agree)/math.Sqrt(float64(size)))
		}
	}
	return best.ids
}

const shortlistLength = 100

// A shortlist keeps the best that it is offered, and of equals the newest.
type shortlist struct {
	ids    []int64
	scores []float64
}

func (l *shortlist) offer(id int64, score float64) {
	at := len(l.ids)
	for at > 0 && (score > l.scores[at-1] || score == l.scores[at-1] && id > l.ids[at-1]) {
		at--
	}
	if at < shortlistLength {
		keep := min(len(l.ids), shortlistLength-1)
		l.ids, l.scores = slices.Insert(l.ids[:keep], at, id), slices.Insert(l.scores[:keep], at, score)
	}
}
