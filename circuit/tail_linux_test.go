package circuit_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheLastWordsOfALogThatIsAtRestNeedNoNewline(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	writer, err := os.Create(r.abs(appLog))
	require.NoError(t, err)
	r.add(appLog, "1\nFATAL")
	require.NoError(t, os.Chtimes(r.abs(appLog), time.Time{}, time.Now().Add(-time.Hour)))
	r.run()
	assert.Equal(t, "1\n", r.lines(), "its writer may have more to say")
	require.NoError(t, writer.Close())
	r.until("it is taken", func() bool { return r.lines() == "1\nFATAL\n" })
	r.add(appLog, "\r\n2\n")
	assert.Equal(t, "1\nFATAL\n2\n", r.lines())
}

func TestALineThatIsFinishedAfterItsRotationStaysWhole(t *testing.T) {
	r := mountedRig(t, "tail: true", logNode)
	writer, err := os.Create(r.abs(appLog))
	require.NoError(t, err)
	defer writer.Close()
	r.add(appLog, "1\nha")
	r.run()
	r.rename(appLog, appLog+".1")
	r.add(appLog, "2\n")
	r.idle()
	r.add(appLog+".1", "lf\n")
	assert.Equal(t, "1\n2\nhalf\n", r.lines())
}
