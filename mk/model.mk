# The shipped model comes from the shipped sweeps, so `make model` measures nothing again.

.PHONY: model

model: build/suite.db
	$(TOOL) train --db $< --output data/default.model

build/suite.db: data/suite.csv.xz | $(TOOL)
	$(RM) $@
	xz -dc $< | $(TOOL) import --db $@ -

bench-predict: build/suite.db
