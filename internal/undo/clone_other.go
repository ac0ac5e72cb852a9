//go:build !linux && !darwin

package undo

import "errors"

func clone(_, _ string) error { return errors.ErrUnsupported }
