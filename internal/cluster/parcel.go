package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// largest is the most that a message carries itself. The servers' limit is 1 MiB by default.
	largest = 256 << 10
	// objectHeader holds SHELF/HASH, where a larger one is in the object store.
	objectHeader = "Myelin-Object"
	// objectTimeout bounds one transfer.
	objectTimeout = 5 * time.Minute
)

// A shelf is one bucket of the object store.
type shelf string

const (
	// queued objects wait with their messages, for as long as those do.
	queued shelf = "queued"
	// passing objects belong to a request or a reply. The servers clear those that a dead process has left.
	passing     shelf = "passing"
	passingLife       = 24 * time.Hour
)

// pack makes a message of v, which may be of any size.
func (l *Link) pack(ctx context.Context, on shelf, subject string, v any) (*nats.Msg, error) {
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
	msg.Header.Set(objectHeader, fmt.Sprintf("%s/%x-%.8s", on, sha256.Sum256(data.Bytes()), rand.Text()))
	_, err := l.transfer(ctx, msg.Header, func(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
		_, err := store.Put(ctx, jetstream.ObjectMeta{Name: name}, &data)
		return nil, err
	})
	return msg, err
}

// unpack decodes what pack made. The object store checks a large one against its digest.
func (l *Link) unpack(ctx context.Context, header nats.Header, data []byte, v any) (err error) {
	if header.Get(objectHeader) != "" {
		if data, err = l.transfer(ctx, header, func(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
			return store.GetBytes(ctx, name)
		}); err != nil {
			return err
		}
	}
	return gob.NewDecoder(bytes.NewReader(data)).Decode(v)
}

// discard deletes a message's object, if it has one.
func (l *Link) discard(ctx context.Context, header nats.Header) {
	if header.Get(objectHeader) != "" {
		// If this fails, an object is left over, and nothing else comes of it.
		_, _ = l.transfer(ctx, header, func(ctx context.Context, store jetstream.ObjectStore, name string) ([]byte, error) {
			return nil, store.Delete(ctx, name)
		})
	}
}

// transfer uses a message's object over a connection of its own. On the link's, the
// signs of life would queue behind it, and a slow network would pass for a death.
func (l *Link) transfer(ctx context.Context, header nats.Header, use func(context.Context, jetstream.ObjectStore, string) ([]byte, error)) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, objectTimeout)
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	on, name, _ := strings.Cut(header.Get(objectHeader), "/")
	done := make(chan []byte, 1)
	go func() { // a download that gets no bytes does not notice that ctx has ended
		store, err := l.openShelf(ctx, fail, shelf(on))
		var data []byte
		if err == nil {
			data, err = use(ctx, store, name)
		}
		if err != nil {
			fail(err)
			return
		}
		done <- data
	}()
	select {
	case data := <-done:
		return data, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("the object store: %w", context.Cause(ctx))
	}
}

// openShelf connects until ctx ends, and calls lost if the connection ends first.
func (l *Link) openShelf(ctx context.Context, lost func(error), on shelf) (jetstream.ObjectStore, error) {
	conn, err := nats.Connect(strings.Join(l.config.URL, ","), append(access(l.config),
		nats.Name(l.conn.Opts.Name), nats.NoReconnect(), nats.ClosedHandler(func(*nats.Conn) { lost(nats.ErrDisconnected) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { l.complain(err) }))...)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, conn.Close)
	js, err := jetstream.New(conn)
	if err != nil {
		return nil, err
	}
	config := jetstream.ObjectStoreConfig{Bucket: "myelin-" + l.config.Name + "-" + string(on), Replicas: l.config.Replicas}
	if on == passing {
		config.TTL = passingLife
	}
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	return js.CreateOrUpdateObjectStore(ctx, config)
}
