# From a fresh machine to a first result.

.PHONY: demo

demo:
	@tools/install-packages run
	@$(MAKE) all
	$(TOOL) --board stm32vldiscovery --db build/demo.db --budget 40 adler aes128 life
