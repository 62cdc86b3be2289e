package webclient

import (
	"net/http"
	"strconv"
	"time"
)

// RetryAfter reads that header. It takes seconds or a date, and gives at most longest.
// For anything else it gives 0.
func RetryAfter(header string, now time.Time, longest time.Duration) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, longest.Seconds()) * float64(time.Second))
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(at.Sub(now), 0), longest)
	}
	return 0
}
