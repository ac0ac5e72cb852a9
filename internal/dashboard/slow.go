package dashboard

import (
	"sync"
	"time"
)

// slow is a value that takes too long to compute for each request, and is renewed in the background.
type slow[T any] struct {
	compute  func() T
	lifetime time.Duration

	lock    sync.Mutex
	value   *T
	expires time.Time
	running chan struct{} // closed when the latest computation has ended
}

// get gives the latest value, or nil before the first. fresh is false while a newer one is on its way.
func (s *slow[T]) get(wait time.Duration) (value *T, fresh bool) {
	s.lock.Lock()
	if s.running == nil && time.Now().After(s.expires) {
		s.running = make(chan struct{})
		go s.renew(s.running)
	}
	running := s.running
	s.lock.Unlock()
	if running != nil {
		select {
		case <-running:
		case <-time.After(wait):
		}
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.value, s.running == nil && !s.expires.IsZero()
}

func (s *slow[T]) renew(done chan struct{}) {
	defer close(done)
	value := s.compute()
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.running == done {
		s.value, s.expires, s.running = &value, time.Now().Add(s.lifetime), nil
	}
}

// expire discards a computation under way, which began before a change, and has the next get start another.
func (s *slow[T]) expire() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.expires, s.running = time.Time{}, nil
}
