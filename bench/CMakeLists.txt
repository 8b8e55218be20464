find_package(benchmark REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
add_executable(profuse_bench ${sources})
profuse_speed_up_build(profuse_bench)
target_link_libraries(profuse_bench PRIVATE profuse_test_support benchmark::benchmark_main)

add_executable(profuse_floor floor.cc)
profuse_speed_up_build(profuse_floor)
target_link_libraries(profuse_floor PRIVATE profuse_stages PkgConfig::deflate PkgConfig::isal PkgConfig::zstd Threads::Threads)

# Runs one benchmark of each input, for the checks that it makes before it is timed.
add_test(NAME bench/checks COMMAND profuse_bench --benchmark_min_time=0 "--benchmark_filter=^read/|/decode/")
set_tests_properties(bench/checks PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR OCCURRED")
