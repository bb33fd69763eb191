package main

import (
	"cmp"
	"runtime"
	"testing"
	"time"
)

// sampler measures once. The result is a cost, such as nanoseconds: lower is better.
type sampler func() (float64, error)

// sampleTime measures the nanoseconds that one call of operation takes.
func sampleTime(operation func() error) sampler {
	return func() (float64, error) {
		callCount, start := 0, time.Now()
		for batchSize := 1; callCount == 0 || time.Since(start) < *roundDuration; batchSize = callCount/4 + 1 {
			for range batchSize {
				if err := operation(); err != nil {
					return 0, err
				}
			}
			callCount += batchSize
		}
		return float64(time.Since(start)) / float64(callCount), nil
	}
}

// sampleAllocations counts the allocations of one call of operation.
func sampleAllocations(operation func() error) sampler {
	return func() (count float64, err error) {
		count = testing.AllocsPerRun(100, func() { err = operation() })
		return count, err
	}
}

// sampleAllocatedBytes measures the bytes that a second call of operation allocates.
func sampleAllocatedBytes(operation func() error) sampler {
	return func() (float64, error) {
		var before, after runtime.MemStats
		warmUpErr := operation()
		runtime.ReadMemStats(&before)
		err := operation()
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc), cmp.Or(warmUpErr, err)
	}
}

func sampleConstant(cost float64) sampler { return func() (float64, error) { return cost, nil } }

// divideBy converts the cost of count items to the cost per item.
func (s sampler) divideBy(count int) sampler {
	return func() (float64, error) {
		cost, err := s()
		return cost / float64(count), err
	}
}
