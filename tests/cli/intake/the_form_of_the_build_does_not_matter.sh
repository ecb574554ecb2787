#!/bin/bash
# However a project is built, and wherever it lies, it gives the same reproducer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
nvcc=$(command -v nvcc)
toolkit=$(toolkit_of "$nvcc")
# shellcheck disable=SC2016 # the dollar is meant to stay
label='"it'\''s \"é\" $HOME"'

# lay FOLDER: the sources in FOLDER/project, a header beside that, and a library without its source.
lay() {
    project=$WORK/$1/project
    mkdir -p "$project"
    cp -r "$ROOT/tests/projects/many-forms/src" "$project"
    cp -r "$ROOT/tests/projects/many-forms/outside" "$project/.."
    cc -c "$ROOT/tests/projects/many-forms/vendor/vendor.c" -o vendor.o
    ar rcs "$project/libvendor.a" vendor.o
}

# reduce OUT
reduce() {
    local before
    before=$(find "$project/.." -printf '%p %s %T@\n' | sort)
    expect 0 "$CURED" --gpu=sm_90 -j2 -o "$1" "$project"
    equal "$(find "$project/.." -printf '%p %s %T@\n' | sort)" "$before"
    diff -r clean/repro "$1/repro" || fail "$1 gives another reproducer"
}

# Where the build was understood, the sum is right.
check() {
    expect 1 "$CURED" check --gpu=sm_90 "$project"
    has log 'block of 1025x1x1'
}

plain_script() {
    lay plain
    cat >"$project/build.sh" <<END
nvcc -c -DNAME=once -DSHARE=4 src/share.cpp -o once.o
g++ -c -DNAME=twice -DSHARE=8 src/share.cpp -o twice.o
g++ -c -I../outside -DLABEL=EXPECTED_LABEL src/main.cpp
g++ -c src/left/part.cpp -o left.o
g++ -c src/right/part.cpp -o right.o
nvcc -arch=sm_90 src/work.cu ./*.o libvendor.a -o app
END
    reduce clean
    has clean/report.md 'block of 1025x1x1'
    has clean/repro 'BASE_THREADS \+ labelled'
}

# A preset for Ninja, ccache, response files, a stale build folder, and nothing writable.
cmake_project() {
    lay "my \"é\" 项目"
    mv "$project/src/work.cu" "$project/src/work.cpp"
    cat >"$project/CMakePresets.json" <<END
{"version": 3, "configurePresets": [{"name": "release", "generator": "Ninja", "binaryDir": "\${sourceDir}/out/release",
 "cacheVariables": {"CMAKE_CUDA_COMPILER": "$nvcc", "CMAKE_CUDA_ARCHITECTURES": "90-real",
  "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache", "CMAKE_CXX_COMPILER_LAUNCHER": "ccache", "CMAKE_NINJA_FORCE_RESPONSE_FILE": "ON"}}]}
END
    cat >"$project/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.21)
project(forms CXX CUDA)
add_library(once OBJECT src/share.cpp)
add_library(twice STATIC src/share.cpp)
target_compile_definitions(once PRIVATE NAME=once SHARE=4)
target_compile_definitions(twice PRIVATE NAME=twice SHARE=8)
add_executable(forms src/main.cpp src/work.cpp src/left/part.cpp src/right/part.cpp)
set_source_files_properties(src/work.cpp PROPERTIES LANGUAGE CUDA)
set_source_files_properties(src/main.cpp PROPERTIES COMPILE_DEFINITIONS [[LABEL=$label]])
target_include_directories(forms PRIVATE ../outside)
target_link_libraries(forms once twice \${CMAKE_SOURCE_DIR}/libvendor.a)
END
    mkdir -p "$project/build" "$project/out/release"
    echo 'CMAKE_HOME_DIRECTORY:INTERNAL=/where/it/was' | tee "$project/build/CMakeCache.txt" >"$project/out/release/CMakeCache.txt"
    chmod -R a-w "$project/.."
    reduce cmake-out
}

# One wrapper compiles and links everything, as Kokkos's does; old products seem up to date.
make_project() {
    lay "it's \$HOME"
    cat >"$project/nvcc_wrapper" <<END
#!/bin/bash
for word; do
    case \$word in
    -f*) words+=(-Xcompiler "\$word") ;;
    src/work.*) words+=(-x cu "\$word") ;;
    *) words+=("\$word") ;;
    esac
done
exec ccache $nvcc --options-file target.rsp "\${words[@]}"
END
    chmod +x "$project/nvcc_wrapper"
    echo -arch=sm_90 >"$project/target.rsp"
    cat >"$project/label.rsp" <<'END'
"-DLABEL=\"it's \\\"é\\\" $HOME\""
END
    cat >"$project/Makefile" <<'END'
CXX = ./nvcc_wrapper -fPIC
forms: main.o work.o src/left/part.o src/right/part.o once.o twice.o ; $(CXX) $^ -L. -lvendor -o $@
main.o: src/main.cpp ; ccache g++ @label.rsp -I../outside -c $< -o $@
work.o: src/work.cu ; $(CXX) -c $< -o $@
once.o: src/share.cpp ; $(CXX) -DNAME=once -DSHARE=4 -c $< -o $@
twice.o: src/share.cpp ; $(CXX) -DNAME=twice -DSHARE=8 -c $< -o $@
END
    cp vendor.o "$project/once.o"
    cp /bin/true "$project/forms"
    reduce make-out
}

# Only the compiles are known, from where the project lay before.
database_project() {
    lay database
    cp "$ROOT/tests/projects/many-forms/vendor/vendor.c" "$project/src"
    python3 - "$label" "$project" >"$project/compile_commands.json" <<'END'
import json, sys
calls = [["g++", "-DLABEL=" + sys.argv[1], "-I../../outside", "main.cpp"], ["nvcc", "-arch=sm_90", "work.cu"],
         ["g++", "left/part.cpp"], ["g++", "right/part.cpp"], ["gcc", "vendor.c"],
         ["g++", "-DNAME=once", "-DSHARE=4", "share.cpp"], ["g++", "-DNAME=twice", "-DSHARE=8", "share.cpp"]]
print(json.dumps([{"directory": sys.argv[2] + "/build", "file": "../src/" + call[-1],
                   "arguments": call[:-1] + ["-c", "../src/" + call[-1]]} for call in calls]))
END
    check
}

clang_project() {
    lay clang
    cat >"$project/Makefile" <<END
CXX = $clang
forms: src/main.o src/work.o src/left/part.o src/right/part.o once.o twice.o
	\$(CXX) \$^ libvendor.a -L$toolkit/lib64 -lcudart_static -o forms
src/main.o: CXXFLAGS = -I../outside -DLABEL=EXPECTED_LABEL
src/work.o: src/work.cu ; \$(CXX) --cuda-gpu-arch=sm_90 --cuda-path=$toolkit -c \$< -o \$@
once.o: src/share.cpp ; \$(CXX) -DNAME=once -DSHARE=4 -c \$< -o \$@
twice.o: src/share.cpp ; \$(CXX) -DNAME=twice -DSHARE=8 -c \$< -o \$@
END
    check
}

plain_script
database_project
command -v ccache >/dev/null || skip "the forms that need ccache or clang++-22; the others passed"
cmake_project
make_project
clang=$(command -v clang++-22) || skip "the form that needs clang++-22; the others passed"
clang_project
