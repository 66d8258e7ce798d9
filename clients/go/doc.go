// Package rnnserve is the Go client of an rnnserve server.
//
// Offsets count UTF-8 bytes, so they slice a Go string. Options may be nil.
//
// Each method has a Many twin, which sends its inputs in chunks and returns a Result for each, in
// order. Its own error is a fault of the whole call, such as an unknown model.
package rnnserve

//go:generate sh -c "protoc -I../../proto --go_out=module=rnnserve:. --go-grpc_out=module=rnnserve:. ../../proto/rnnserve/v1/*.proto"
