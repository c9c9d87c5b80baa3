# scripts/fuzz.sh reads this after the Makefile, whose rules build the objects.

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -pthread -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)
