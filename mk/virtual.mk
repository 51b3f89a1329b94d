# The virtual board, which tools/with-virtual-board starts.

all: $(BUILD)/virtual-board

$(BUILD)/virtual-board: $(call objects,$(wildcard tools/virtual/*.c)) $(CORE)
	@$(LINK)
