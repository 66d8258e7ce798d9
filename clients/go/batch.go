package rnnserve

import (
	"errors"

	"google.golang.org/grpc/codes"

	pb "rnnserve/v1"
)

// Result is what became of one input: a value, or else why it has none.
type Result[T any] struct {
	Value *T
	Err   error
}

// chunking is how many inputs travel together, and how many bytes they may hold.
type chunking struct{ items, bytes int }

var (
	textChunks     = chunking{2000, 192_000}
	sentenceChunks = chunking{128, 12_000} // The models that write take far longer over a text.
	imageChunks    = chunking{16, 4 << 20}
)

// outcome is any of the generated messages that hold a value or an error.
type outcome[V any] interface {
	GetValue() *V
	GetError() *pb.Error
}

// inChunks returns a result for each input. One that cannot be sent keeps its place.
func inChunks[I string | []byte, V any](
	inputs []I, limit chunking, send func([]I) ([]Result[V], error),
) ([]Result[V], error) {
	results := make([]Result[V], len(inputs))
	for next := 0; next < len(inputs); {
		var chunk []I
		var places []int
		for size := 0; next < len(inputs) && len(chunk) < limit.items; next++ {
			if size += len(inputs[next]); size > limit.bytes && len(chunk) > 0 {
				break
			}
			if text, ok := any(inputs[next]).(string); ok {
				results[next].Err = checkText("the text", text)
			}
			if results[next].Err == nil {
				chunk, places = append(chunk, inputs[next]), append(places, next)
			}
		}
		if len(chunk) == 0 {
			continue
		}
		answers, err := send(chunk)
		var failure *Error
		if errors.As(err, &failure) && failure.tooLarge() && len(chunk) == 1 {
			answers = []Result[V]{{Err: err}}
		} else if err != nil {
			return nil, err
		}
		if len(answers) != len(chunk) {
			return nil, &Error{Code: codes.Internal, Message: "the reply lacks one result per input"}
		}
		for i, place := range places {
			results[place] = answers[i]
		}
	}
	return results, nil
}

func unpack[V any, O outcome[V]](outcomes []O) []Result[V] {
	results := make([]Result[V], len(outcomes))
	for i, each := range outcomes {
		results[i].Value = each.GetValue()
		if failure := each.GetError(); failure != nil {
			results[i].Err = &Error{Code: codes.Code(failure.Code), Message: failure.Message}
		}
	}
	return results
}

func only[V any](results []Result[V], err error) (*V, error) {
	if err != nil {
		return nil, err
	}
	return results[0].Value, results[0].Err
}
