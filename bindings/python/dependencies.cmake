# A wheel needs no library of the system's, so inih and Jansson are linked in, under the names that
# pkg-config gives them elsewhere. What the machine lacks is downloaded.
include(FetchContent)

# Sets NAME_SOURCE_DIR. There is no such subfolder, so the project's own CMake files are not run.
macro(download name repository tag)
    FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git"
                         GIT_TAG ${tag} GIT_SHALLOW ON SOURCE_SUBDIR none)
    FetchContent_MakeAvailable(${name})
endmacro()

function(build_jansson)
    set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
    set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
    set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
    set(JANSSON_BUILD_DOCS OFF)
    set(JANSSON_EXAMPLES OFF)
    set(JANSSON_INSTALL OFF)
    set(JANSSON_WITHOUT_TESTS ON)
    download(jansson akheron/jansson v2.14)
    add_subdirectory("${jansson_SOURCE_DIR}" "${jansson_BINARY_DIR}" EXCLUDE_FROM_ALL)
    target_include_directories(jansson SYSTEM INTERFACE "${jansson_BINARY_DIR}/include")
endfunction()

function(build_inih)
    download(inih benhoyt/inih r55)
    add_library(inih STATIC "${inih_SOURCE_DIR}/ini.c")
    target_include_directories(inih SYSTEM INTERFACE "${inih_SOURCE_DIR}")
endfunction()

function(link_statically name header)
    string(TOUPPER GPUBLAS_${name} prefix)
    find_library(${prefix}_LIBRARY lib${name}.a)
    find_path(${prefix}_INCLUDE_DIR ${header})
    if(${prefix}_LIBRARY AND ${prefix}_INCLUDE_DIR)
        add_library(${name} INTERFACE)
        target_link_libraries(${name} INTERFACE "${${prefix}_LIBRARY}")
        target_include_directories(${name} SYSTEM INTERFACE "${${prefix}_INCLUDE_DIR}")
    else()
        cmake_language(CALL build_${name})
    endif()
    add_library(PkgConfig::${name} ALIAS ${name})
endfunction()

link_statically(inih ini.h)
link_statically(jansson jansson.h)

find_path(OpenCL_INCLUDE_DIR CL/cl_icd.h)
if(GPUBLAS_OPENCL AND NOT OpenCL_INCLUDE_DIR)
    download(opencl_headers KhronosGroup/OpenCL-Headers v2023.02.06)
    set(OpenCL_INCLUDE_DIR "${opencl_headers_SOURCE_DIR}")
endif()
