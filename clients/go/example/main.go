// Example calls the server at the address in its argument, or else at localhost:50051.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"rnnserve"
)

func main() {
	target := "localhost:50051"
	if len(os.Args) > 1 {
		target = os.Args[1]
	}
	if err := run(context.Background(), target); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, target string) error {
	client, err := rnnserve.New(target, nil)
	if err != nil {
		return err
	}
	defer client.Close()

	cut, err := client.Segment(ctx, "清华计算机系", &rnnserve.SegmentOptions{UserWords: []string{"计算机系"}})
	if err != nil {
		return err
	}
	for i, span := range cut.Spans {
		fmt.Println(cut.Words[i], span.Start, span.End)
	}

	opinions, err := client.SentimentMany(ctx, []string{"我非常喜欢这部电影", ""}, nil)
	if err != nil {
		return err
	}
	for _, opinion := range opinions {
		if opinion.Err != nil {
			fmt.Println("skipped:", opinion.Err)
		} else {
			fmt.Println(opinion.Value.Label)
		}
	}
	return nil
}
