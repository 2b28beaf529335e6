package engine

// Signal is a quantity that means the same for every engine.
type Signal int

// The signals, by kind.
const (
	// Levels come from gauges.
	Running Signal = iota
	Waiting
	KVUsage
	TransferWaiting
	RouterQueue
	RecentAcceptance // of draft tokens, in the last few batches

	// Counts come from counters.
	PromptTokens
	CachedTokens
	OutputTokens
	Requests // that succeeded
	FailedRequests
	Preemptions
	EventLoopStalls
	TransferBytes
	TransferFailures

	// Ratios are one increase over another. Times are means, in seconds.
	CacheHitRate
	AcceptanceRate
	AcceptedLength
	QueueTime
	PrefillTime
	DecodeTime
	DecodeStart // these two stand in for DecodeTime, where an engine does not observe it
	DecodeEnd
	TransferTime
	PreprocessTime
	RouteTime

	// Latencies come from the buckets of histograms, in seconds.
	FirstToken
	BetweenTokens
	EndToEnd
	EventLoopDelay

	NumSignals
)

// Each kind of signal ends where the next begins.
const (
	NumLevels          = PromptTokens
	NumLevelsAndCounts = CacheHitRate
)

// IsLevel reports whether s comes from gauges.
func (s Signal) IsLevel() bool { return s < NumLevels }

// IsShare reports whether s is a level from 0 to 1, of which engines have a mean and not a sum.
func (s Signal) IsShare() bool { return s == KVUsage || s == RecentAcceptance }

// TakesMost reports whether the source that counts most wins, and not the first.
// An engine and the Dynamo worker around it each see only some failures.
func (s Signal) TakesMost() bool { return s == FailedRequests }

// IsRatio reports whether s is one increase over another.
func (s Signal) IsRatio() bool { return s >= NumLevelsAndCounts && !s.IsLatency() }

// IsLatency reports whether s comes from the buckets of a histogram.
func (s Signal) IsLatency() bool { return s >= FirstToken }
