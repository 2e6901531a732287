# The example under this project's warnings and sanitizers. test_embedding.py builds it as a maker.
add_executable(test_example maker/show.c ${PROJECT_SOURCE_DIR}/examples/fixture.c)
target_include_directories(test_example PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(test_example PRIVATE dmxseal)
add_test(NAME test_example COMMAND test_example)
