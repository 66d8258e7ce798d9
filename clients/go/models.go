package rnnserve

import (
	"context"

	pb "rnnserve/v1"
)

// SentimentOptions say how to label.
type SentimentOptions struct {
	Model         string
	MinConfidence float64 // Below it, the label is "uncertain".
}

// Sentiment labels a text.
func (c *Client) Sentiment(
	ctx context.Context, text string, options *SentimentOptions,
) (*pb.Sentiment, error) {
	return only(c.SentimentMany(ctx, []string{text}, options))
}

// SentimentMany labels each text.
func (c *Client) SentimentMany(
	ctx context.Context, texts []string, options *SentimentOptions,
) ([]Result[pb.Sentiment], error) {
	o := orZero(options)
	return inChunks(texts, textChunks, func(chunk []string) ([]Result[pb.Sentiment], error) {
		request := &pb.ClassifyRequest{Texts: chunk, Model: o.Model, MinConfidence: o.MinConfidence}
		reply, err := pb.NewSentimentServiceClient(c.conn).Classify(ctx, request)
		return unpack[pb.Sentiment](reply.GetResults()), err
	})
}

// TranslateOptions say how to translate.
type TranslateOptions struct {
	Model  string
	To     string // Such as "en". Empty means the language that each text is not in.
	Search *pb.SearchOptions
}

// Translate translates a text.
func (c *Client) Translate(
	ctx context.Context, text string, options *TranslateOptions,
) (*pb.Translation, error) {
	return only(c.TranslateMany(ctx, []string{text}, options))
}

// TranslateMany translates each text.
func (c *Client) TranslateMany(
	ctx context.Context, texts []string, options *TranslateOptions,
) ([]Result[pb.Translation], error) {
	o := orZero(options)
	return inChunks(texts, sentenceChunks, func(chunk []string) ([]Result[pb.Translation], error) {
		request := &pb.TranslateRequest{Texts: chunk, Model: o.Model, To: o.To, Search: o.Search}
		reply, err := pb.NewTranslatorServiceClient(c.conn).Translate(ctx, request)
		return unpack[pb.Translation](reply.GetResults()), err
	})
}

// AnswerOptions say which model answers.
type AnswerOptions struct {
	Model string
}

// Answer answers a question.
func (c *Client) Answer(
	ctx context.Context, question string, options *AnswerOptions,
) (*pb.Answer, error) {
	return only(c.AnswerMany(ctx, []string{question}, options))
}

// AnswerMany answers each question.
func (c *Client) AnswerMany(
	ctx context.Context, questions []string, options *AnswerOptions,
) ([]Result[pb.Answer], error) {
	o := orZero(options)
	return inChunks(questions, sentenceChunks, func(chunk []string) ([]Result[pb.Answer], error) {
		request := &pb.AnswerRequest{Texts: chunk, Model: o.Model}
		reply, err := pb.NewAnswererServiceClient(c.conn).Answer(ctx, request)
		return unpack[pb.Answer](reply.GetResults()), err
	})
}

// CaptionOptions say how to describe.
type CaptionOptions struct {
	Model    string
	Language string // Such as "en". Empty means the model's first.
	Search   *pb.SearchOptions
}

// Caption describes an image, given its file's bytes.
func (c *Client) Caption(
	ctx context.Context, image []byte, options *CaptionOptions,
) (*pb.Caption, error) {
	return only(c.CaptionMany(ctx, [][]byte{image}, options))
}

// CaptionMany describes each image.
func (c *Client) CaptionMany(
	ctx context.Context, images [][]byte, options *CaptionOptions,
) ([]Result[pb.Caption], error) {
	o := orZero(options)
	return inChunks(images, imageChunks, func(chunk [][]byte) ([]Result[pb.Caption], error) {
		request := &pb.CaptionRequest{Model: o.Model, Language: o.Language, Search: o.Search}
		for _, content := range chunk {
			request.Images = append(request.Images, &pb.Image{Form: &pb.Image_Content{Content: content}})
		}
		reply, err := pb.NewCaptionerServiceClient(c.conn).Caption(ctx, request)
		return unpack[pb.Caption](reply.GetResults()), err
	})
}
