# Each target sets up what it needs under .build/.
SAMPLE = dms_sim/sample
LINT = .build/lint/bin

.PHONY: demo test bench lint shell clean

demo:  # The real nodes on the sample drive.
	@.ci/workspace dms run $(SAMPLE)/video.mp4 --vehicle $(SAMPLE)/vehicle.csv --signs $(SAMPLE)/signs.csv

test:  # ROS's own pytest plugins crash a current pytest.
	@PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 .ci/workspace python -m pytest $(ARGS)

bench:  # Speed against the peers: make bench DATA=folder PARTS="frames nodes"
	@.ci/workspace python bench/speed $(DATA) $(PARTS)

shell:  # A shell in which `dms` and the nodes are installed.
	@.ci/workspace bash

lint: $(LINT)/installed
	$(LINT)/ruff check .
	$(LINT)/ruff format --check .
	$(LINT)/mypy
	$(LINT)/lint-imports

$(LINT)/installed: requirements.txt .ci/linters.txt
	python3 -m venv .build/lint
	$(LINT)/pip install --quiet -r requirements.txt -r .ci/linters.txt
	touch $@

clean:
	rm -rf .build
