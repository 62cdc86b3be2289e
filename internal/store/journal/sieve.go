package journal

import (
	"hash/maphash"
	"sync/atomic"
)

// A sieve is a Bloom filter of the paths that have a row. Most paths that are
// asked about are new, and it answers for those without a query. Its size is
// fixed: with a million paths it lets three in a hundred new ones through.
type sieve struct {
	seed maphash.Seed
	bits [1 << 17]atomic.Uint64
}

const sieveProbes = 3

func (s *sieve) probe(hash uint64, i int) (word *atomic.Uint64, bit uint64) {
	at := hash + uint64(i)*(hash>>32|1)
	return &s.bits[at/64%uint64(len(s.bits))], 1 << (at % 64)
}

func (s *sieve) add(path string) {
	hash := maphash.String(s.seed, path)
	for i := range sieveProbes {
		word, bit := s.probe(hash, i)
		word.Or(bit)
	}
}

// lacks reports whether path certainly has no row. A nil sieve, which is what a
// reader beside another process has, is never certain.
func (s *sieve) lacks(path string) bool {
	if s == nil {
		return false
	}
	hash := maphash.String(s.seed, path)
	for i := range sieveProbes {
		if word, bit := s.probe(hash, i); word.Load()&bit == 0 {
			return true
		}
	}
	return false
}

func newSieve(v *View) *sieve {
	s := &sieve{seed: maphash.MakeSeed()}
	each(v, whole[string], func(path *string) { s.add(*path) }, `SELECT path FROM files`)
	return s
}
