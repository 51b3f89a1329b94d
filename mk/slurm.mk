# Apart from `make test`, since it installs a cluster's daemons.

.PHONY: test-slurm

test-slurm:
	@tools/install-packages run slurm
	@$(MAKE) all
	@BEEBS_TUNE=$(abspath $(TOOL)) tools/with-slurm bash tests/slurm/array.sh
