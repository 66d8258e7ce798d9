package rnnserve

import (
	"context"

	pb "rnnserve/v1"
)

// SegmentOptions say how to cut, and what to return.
type SegmentOptions struct {
	Model        string   // NAME or NAME@VERSION. Empty means the default segmenter.
	UserWords    []string // Words to keep whole, in this call alone.
	Dictionaries []string // Names of dictionaries on the server.
	Tags         bool     // Whether to return each word's part of speech.
	JoinNames    bool     // Whether a surname and its given name are one word.
	Mode         pb.Mode  // Which tokens to return, for a search index.
	Fingerprint  string   // An earlier result's: fail, rather than cut differently.
}

// Span locates a word, which is text[Start:End].
type Span struct{ Start, End int }

// Segmentation holds the words of one text. Joined, they give the text back exactly.
type Segmentation struct {
	Words        []string
	Spans        []Span
	Tags         []string
	Tokens       []*pb.Token
	ModelVersion string
	Fingerprint  string // It changes whenever the cuts may.
}

// Segment cuts a text into words.
func (c *Client) Segment(
	ctx context.Context, text string, options *SegmentOptions,
) (*Segmentation, error) {
	return only(c.SegmentMany(ctx, []string{text}, options))
}

// SegmentMany cuts each text into words.
func (c *Client) SegmentMany(
	ctx context.Context, texts []string, options *SegmentOptions,
) ([]Result[Segmentation], error) {
	o := orZero(options)
	if err := checkText("a user word", o.UserWords...); err != nil {
		return nil, err
	}
	if err := checkText("a dictionary's name", o.Dictionaries...); err != nil {
		return nil, err
	}
	if err := checkText("an option", o.Model, o.Fingerprint); err != nil {
		return nil, err
	}
	wire := &pb.SegmentOptions{
		UserWords: o.UserWords, Dictionaries: o.Dictionaries, Tags: o.Tags, JoinNames: o.JoinNames,
		Mode: o.Mode, Fingerprint: o.Fingerprint,
		OffsetUnit: pb.OffsetUnit_OFFSET_UNIT_UTF8, OmitWords: true,
	}
	return inChunks(texts, textChunks, func(chunk []string) ([]Result[Segmentation], error) {
		request := &pb.SegmentRequest{Texts: chunk, Model: o.Model, Options: wire}
		reply, err := pb.NewSegmenterServiceClient(c.conn).Segment(ctx, request)
		results := make([]Result[Segmentation], len(reply.GetResults()))
		for i, cuts := range unpack[pb.Segmentation](reply.GetResults()) {
			if results[i].Err = cuts.Err; cuts.Err == nil {
				results[i].Value = slice(chunk[i], cuts.Value, reply)
			}
		}
		return results, err
	})
}

func slice(text string, cuts *pb.Segmentation, reply *pb.SegmentResponse) *Segmentation {
	words, spans := make([]string, len(cuts.Ends)), make([]Span, len(cuts.Ends))
	start := 0
	for i, end := range cuts.Ends {
		words[i], spans[i] = text[start:end], Span{start, int(end)}
		start = int(end)
	}
	return &Segmentation{words, spans, cuts.Tags, cuts.Tokens, reply.ModelVersion, reply.Fingerprint}
}
