package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// largest is the most that a message carries itself. The servers' limit is 1 MiB by default.
	largest = 256 << 10
	// objectHeader holds the hash under which a larger one is in the object store.
	objectHeader = "Myelin-Object"
	// objectTimeout bounds one transfer, of which a server's death loses a part.
	objectTimeout = 5 * time.Minute
)

// pack makes a message of v, which may be of any size.
func (l *Link) pack(ctx context.Context, subject string, v any) (*nats.Msg, error) {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(v); err != nil {
		return nil, err
	}
	msg := nats.NewMsg(subject)
	if data.Len() <= largest {
		msg.Data = data.Bytes()
		return msg, nil
	}
	// The ending keeps two messages that are alike from deleting each other's object.
	hash := fmt.Sprintf("%x-%.8s", sha256.Sum256(data.Bytes()), rand.Text())
	msg.Header.Set(objectHeader, hash)
	return msg, l.withObjects(ctx, func(ctx context.Context, store jetstream.ObjectStore) error {
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: hash}, &data)
		return err
	})
}

// unpack decodes what pack made. The object store checks a large one against its digest.
func (l *Link) unpack(ctx context.Context, header nats.Header, data []byte, v any) error {
	if hash := header.Get(objectHeader); hash != "" {
		if err := l.withObjects(ctx, func(ctx context.Context, store jetstream.ObjectStore) (err error) {
			data, err = store.GetBytes(ctx, hash)
			return err
		}); err != nil {
			return err
		}
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(v)
}

// discard deletes a message's object, if it has one.
func (l *Link) discard(ctx context.Context, header nats.Header) {
	if hash := header.Get(objectHeader); hash != "" {
		// If this fails, an object is left over, and nothing else comes of it.
		_ = l.withObjects(ctx, func(ctx context.Context, store jetstream.ObjectStore) error { return store.Delete(ctx, hash) })
	}
}

func (l *Link) withObjects(ctx context.Context, use func(context.Context, jetstream.ObjectStore) error) (err error) {
	l.mu.Lock()
	store := l.objects
	l.mu.Unlock()
	if store == nil {
		opening, cancel := context.WithTimeout(ctx, apiTimeout)
		defer cancel()
		store, err = l.js.CreateOrUpdateObjectStore(opening, jetstream.ObjectStoreConfig{Bucket: "myelin-" + l.config.Name, Replicas: l.config.Replicas})
	}
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, objectTimeout)
		defer cancel()
		err = use(ctx, store)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.objects = store; err != nil {
		l.objects = nil
		return fmt.Errorf("the object store: %w", err)
	}
	return nil
}
