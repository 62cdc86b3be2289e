package bridge

import (
	"math/rand/v2"
	"sync"
	"time"
)

// idDigits are in ASCII order, and in one case, since some file systems and all
// patterns ignore case.
const idDigits = "0123456789abcdefghjkmnpqrstvwxyz"

var lastID struct {
	sync.Mutex
	millis, tail uint64
}

// NewID returns 16 characters that sort by time and are unique across
// processes: nine for the millisecond and seven that start at random. Within a
// process each sorts after the last, even if the clock is set back.
func NewID() string {
	lastID.Lock()
	defer lastID.Unlock()
	if now := uint64(max(time.Now().UnixMilli(), 0)); now > lastID.millis {
		// Half of the tail's 35 bits' range is left for counting.
		lastID.millis, lastID.tail = now, rand.Uint64N(1<<34)
	} else {
		lastID.tail++
	}
	var id [16]byte
	putDigits(id[:9], lastID.millis)
	putDigits(id[9:], lastID.tail)
	return string(id[:])
}

func putDigits(dst []byte, n uint64) {
	for i := len(dst) - 1; i >= 0; i-- {
		dst[i] = idDigits[n%32]
		n /= 32
	}
}
