# The independent Sig-Net peer of test_translate_peers.py.
SIGNET_PEER := tests/system/signet/node_modules/.package-lock.json
TEST_BUILDS += $(SIGNET_PEER)

$(SIGNET_PEER): tests/system/signet/package-lock.json
	@$(NEED) node
	npm ci --prefix tests/system/signet
