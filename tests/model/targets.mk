# make model: the handshake and rekey state machine, checked with spin. Tests run a smaller search.
TEST_TARGETS += model-quick

.PHONY: model model-quick
model model-quick:
	@$(NEED) build model
	tests/model/check.sh $(if $(filter model-quick,$@),quick)
