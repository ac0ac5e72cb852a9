# The real agent clients, and the Node.js that they run on, for `go test -tags e2e ./e2e`.
# Set FAILPROOFAI_E2E_CLIENTS to keep them elsewhere, such as in a cache that outlives the checkout.
FAILPROOFAI_E2E_CLIENTS ?= $(CURDIR)/.tools/clients
export FAILPROOFAI_E2E_CLIENTS

# The copy of the lock file is written last, so it marks a finished install. No install script runs: the
# tests call each client's binary in its platform package.
.PHONY: clients
clients: ## Install the pinned agent clients (needs npm)
	@cmp -s e2e/clients/package-lock.json "$(FAILPROOFAI_E2E_CLIENTS)/installed.json" || { \
		mkdir -p "$(FAILPROOFAI_E2E_CLIENTS)" && \
		cp e2e/clients/package.json e2e/clients/package-lock.json "$(FAILPROOFAI_E2E_CLIENTS)" && \
		cd "$(FAILPROOFAI_E2E_CLIENTS)" && \
		npm ci --ignore-scripts --no-bin-links --no-audit --no-fund --loglevel=error && \
		cp package-lock.json installed.json; }
