/* Many kinds of instruction, for cpu_test.c. Each story runs between two marks. */
#include "tests/subjects/bare.h"

#include <immintrin.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <wchar.h>

static volatile long sink;
static char text[3 * 4096], copy[3 * 4096];

/* Keeps the compiler from knowing a value. */
static size_t opaque(size_t value)
{
    __asm__("" : "+r"(value));
    return value;
}

static void strings(void)
{
    static const size_t sizes[] = {0, 1, 3, 7, 15, 17, 33, 65, 130, 700};

    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        size_t size = opaque(sizes[i]);
        char *start = text + 4090 - i;

        memset(start, 'a' + (int)i, size);
        start[size] = '\0';
        memcpy(copy + i, start, size + 1);
        memmove(copy + i + 1, copy + i, size);
        sink +=
            (long)strlen(start) + (strcmp(start, copy) < 0) + (memcmp(start, copy + i, size) < 0);
        sink += !!strchr(start, 'c') + !!strrchr(start, 'd') + !!memchr(start, 'e', size);
        sink += !!strstr(start, "ff") + (long)strspn(start, "abc") + (strcasecmp(start, copy) < 0);
        sink += wmemset((wchar_t *)(void *)copy, L'x', size / 4) != NULL;
    }
}

static void floats(void)
{
    volatile long double wide = 1.0L / 3;
    volatile float narrow = 0.1F;

    sink = snprintf(text, sizeof text, "%g %.3f %a %Lg %d", 1e-7, narrow * 3.0, 2.5, wide * 7, -42);
    sink += (long)strtod(text, NULL) + (long)(narrow * 1e6F);
}

static void rounding(void)
{
    static const double half = 2.5;
    long rounded = 0;

    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    __asm__ volatile("cvtsd2si %1, %0" : "=r"(rounded) : "m"(half));
    __asm__ volatile("movsd %1, %%xmm0; cvtsd2si %%xmm0, %0" : "=r"(rounded) : "m"(half) : "xmm0");
    sink = rounded + _mm_getcsr();
}

static int compare(const void *one, const void *other)
{
    return *(const int *)one - *(const int *)other;
}

static void sorting(void)
{
    int numbers[24];
    jmp_buf place;

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        numbers[i] = (int)(opaque(i) * 7919 % 101);
    qsort(numbers, sizeof numbers / sizeof *numbers, sizeof *numbers, compare);
    if (!setjmp(place))
        longjmp(place, 1);
    sink = numbers[3];
}

static void atomics(void)
{
    static _Thread_local volatile long own[4];
    static atomic_long word;
    static _Alignas(16) uint64_t pair[2];
    uint64_t low = 0;
    uint64_t high = 0;

    for (long i = 0; i < 4; i++) {
        own[opaque(i)] += atomic_fetch_add(&word, i) + atomic_exchange(&word, i);
        sink += atomic_compare_exchange_strong(&word, &(long){2}, 9) + atomic_fetch_or(&word, 4);
        atomic_thread_fence(memory_order_seq_cst);
        __asm__ volatile("lock btsq %1, %0" : "+m"(pair) : "r"(i * 40) : "cc");
        __asm__ volatile("lock cmpxchg16b %0"
                         : "+m"(pair), "+a"(low), "+d"(high)
                         : "b"(i), "c"(~i)
                         : "cc");
    }
}

static void repeats(void)
{
    static const size_t counts[] = {0, 1, 9, 600};

    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        __asm__ volatile("mov %0, %%rcx; mov %1, %%rdi; mov $0x0102030405, %%rax; rep stosq\n"
                         "mov %0, %%rcx; mov %1, %%rsi; mov %2, %%rdi; rep movsb\n"
                         "mov %0, %%rcx; mov %2, %%rsi; lea 3(%2), %%rdi; rep movsw\n"
                         "movsl; stosb; lodsb\n"
                         "mov $3, %%ecx; std; rep movsb; cld\n"
                         "mov $3, %%ecx; repe cmpsb"
                         :
                         : "r"(counts[i]), "r"(text + 4000), "r"(copy + 5)
                         : "rax", "rcx", "rsi", "rdi", "cc", "memory");
}

static void arithmetic(void)
{
    static const long values[] = {0, 1, -1, 127, INT32_MIN, INT64_MAX, INT64_MIN};
    const size_t count = sizeof values / sizeof *values;

    for (size_t i = 0; i < count * count; i++) {
        long one = values[opaque(i) / count];
        long other = values[i % count];

        sink = other > 0 ? one / other ^ (int)one % (int)(other % 1000 + 1) : 0;
        __asm__ volatile(
            "cmp %1, %0\n"
            ".irp c, o,no,b,ae,e,ne,be,a,s,ns,p,np,l,ge,le,g; j\\c 1f; nop; 1:; .endr\n"
            "adc %1, %0; sbb %k1, %k0; rcl %0; cmovo %1, %0; seto %b0; imul %1, %0\n"
            "mov %1, %%rcx; shld %%cl, %1, %0; sar %%cl, %w0; bswap %0; bsf %1, %0\n"
            "xchg %%ch, %%cl; lea -9(%k0, %k1, 4), %%ecx; lea 1(%0, %1, 8), %%ecx"
            : "+&r"(one)
            : "r"(other)
            : "rcx", "cc");
    }
}

static void stack(void)
{
    __asm__ volatile("sub $256, %%rsp\n"
                     "push $-2; push (%%rsp); push %%rsp; pop %%rsp; pop %%rax; popq (%%rsp)\n"
                     "pushw $1; popw %%ax; push $0x202; popf\n"
                     "push %%rbp; mov %%rsp, %%rbp; push %%fs:0; leave\n"
                     "lea 1f(%%rip), %%rax; push %%rax; call *(%%rsp); jmp 2f; 1: ret $8; 2:\n"
                     "mov $2, %%ecx; 3: loop 3b; jrcxz 4f; nop; 4:\n"
                     "add $256, %%rsp"
                     :
                     :
                     : "rax", "rcx", "cc", "memory");
}

static void misaligned(void)
{
    __asm__ volatile("movups (%0), %%xmm0; movaps (%0), %%xmm0"
                     :
                     : "r"((uintptr_t)(text + 16) / 16 * 16 + 8)
                     : "xmm0");
}

static void divide_by_zero(void)
{
    __asm__ volatile("xor %%ecx, %%ecx; div %%ecx" : : : "rax", "rcx", "rdx", "cc");
}

static void read_only(void)
{
    __asm__ volatile("addb $0, (%0)" : : "r"("constant") : "cc", "memory");
}

static void across_pages(void)
{
    char *pages = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    mprotect(pages + 4096, 4096, PROT_READ);
    __asm__ volatile("movq $-1, 4092(%0)" : : "r"(pages) : "memory");
}

static void unreadable(void)
{
    char *page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    sink = *(volatile unsigned char *)page;
}

static void not_code(void)
{
    text[0] = (char)0xc3; /* ret */
    __asm__ volatile("call *%0" : : "r"(text) : "memory");
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"strings", strings},
        {"floats", floats},
        {"rounding", rounding},
        {"sorting", sorting},
        {"atomics", atomics},
        {"repeats", repeats},
        {"arithmetic", arithmetic},
        {"stack", stack},
        {"misaligned", misaligned},
        {"divide-by-zero", divide_by_zero},
        {"read-only", read_only},
        {"across-pages", across_pages},
        {"unreadable", unreadable},
        {"not-code", not_code},
        {NULL, NULL},
    };

    return tell_story(stories, argv[argc - 1]);
}
