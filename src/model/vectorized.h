#pragma once

/// Compiles a function once for each level of vector instructions; the best that the machine has is chosen at load.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define LIMNO_VECTORIZED __attribute__((target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4"), flatten))
#else
#define LIMNO_VECTORIZED
#endif
