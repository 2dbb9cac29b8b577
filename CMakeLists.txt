cmake_minimum_required(VERSION 3.29)
project(limno VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition)

find_package(Arrow CONFIG REQUIRED)
find_package(ArrowCompute CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(libdeflate CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(roaring CONFIG REQUIRED)
find_package(zstd CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ORC_LIBRARY orc REQUIRED)

# The whole engine with its inner headers, for the command, the tests and the shared library.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS src/*.cc)
list(FILTER engine_sources EXCLUDE REGEX /src/cli/)
add_library(limno_engine STATIC ${engine_sources})
target_include_directories(limno_engine PUBLIC include src)
target_link_libraries(limno_engine PUBLIC
  Arrow::arrow_shared ArrowCompute::arrow_compute_shared Parquet::parquet_shared ${ORC_LIBRARY}
  hwy::hwy_contrib libdeflate::libdeflate_shared nlohmann_json::nlohmann_json roaring::roaring
  zstd::libzstd_shared ZLIB::ZLIB)

# What a host links: the public headers, and only Limno's own symbols.
add_library(limno SHARED)
set_target_properties(limno PROPERTIES LINKER_LANGUAGE CXX)
target_sources(limno PRIVATE $<TARGET_OBJECTS:limno_engine>)
target_link_libraries(limno PRIVATE limno_engine)
target_include_directories(limno PUBLIC include)
target_link_options(limno PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cc)
if(cli_sources)
  add_executable(limno_cli ${cli_sources})
  set_target_properties(limno_cli PROPERTIES OUTPUT_NAME limno)
  target_compile_definitions(limno_cli PRIVATE LIMNO_VERSION="${PROJECT_VERSION}")
  target_link_libraries(limno_cli PRIVATE limno_engine CLI11::CLI11)
endif()

# Examples build as C++17 against the shared library, as an engine would.
file(GLOB example_sources CONFIGURE_DEPENDS examples/*.cc)
foreach(source IN LISTS example_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17)
  target_link_libraries(${name} PRIVATE limno)
endforeach()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cc)
foreach(source IN LISTS bench_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE limno_engine)
endforeach()

enable_testing()
add_subdirectory(tests)
