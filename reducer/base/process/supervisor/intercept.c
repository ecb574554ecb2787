/* One table says which calls change files and where their paths are. The filter is made from it. */
#include "intercept.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#else
#define ARCHITECTURE 0 /* no call matches, so intercept_works says no */
#endif

/* Restated for old kernel headers. These numbers are the same on every architecture. */
enum { CALL_OPENAT2 = 437, CALL_FCHMODAT2 = 452, CALL_SETXATTRAT = 463, CALL_REMOVEXATTRAT = 466 };
enum { FILTER_KEEPS_SPECULATION = 1 << 2, FILTER_LISTENS = 1 << 3, FILTER_DEFERS_SIGNALS = 1 << 5 };
enum { ANSWER_CONTINUE = 1 };

enum { NONE = -1 };

/* The last three are positions of arguments. A call with two paths has two rows. */
typedef struct SystemCallSignature {
    int number;
    Effect effect;
    bool follows;
    int descriptor, path, flags;
} SystemCallSignature;

static const SystemCallSignature signatures[] = {
    {SYS_openat, EFFECT_WRITE, true, 0, 1, 2},
    {CALL_OPENAT2, EFFECT_WRITE, true, 0, 1, 2},
    {SYS_truncate, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_fchmod, EFFECT_CHANGE, true, 0, NONE, NONE},
    {SYS_fchmodat, EFFECT_CHANGE, true, 0, 1, NONE},
    {CALL_FCHMODAT2, EFFECT_CHANGE, true, 0, 1, 3},
    {SYS_fchown, EFFECT_CHANGE, true, 0, NONE, NONE},
    {SYS_fchownat, EFFECT_CHANGE, true, 0, 1, 4},
    {SYS_utimensat, EFFECT_CHANGE, true, 0, 1, 3},
    {SYS_setxattr, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_lsetxattr, EFFECT_CHANGE, false, NONE, 0, NONE},
    {SYS_fsetxattr, EFFECT_CHANGE, true, 0, NONE, NONE},
    {CALL_SETXATTRAT, EFFECT_CHANGE, true, 0, 1, 2},
    {SYS_removexattr, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_lremovexattr, EFFECT_CHANGE, false, NONE, 0, NONE},
    {SYS_fremovexattr, EFFECT_CHANGE, true, 0, NONE, NONE},
    {CALL_REMOVEXATTRAT, EFFECT_CHANGE, true, 0, 1, 2},
    {SYS_mkdirat, EFFECT_MAKE, false, 0, 1, NONE},
    {SYS_mknodat, EFFECT_MAKE, false, 0, 1, NONE},
    {SYS_symlinkat, EFFECT_MAKE, false, 1, 2, NONE},
    {SYS_linkat, EFFECT_LINK, false, 0, 1, 4},
    {SYS_linkat, EFFECT_MAKE, false, 2, 3, NONE},
    {SYS_unlinkat, EFFECT_REMOVE, false, 0, 1, NONE},
    {SYS_renameat, EFFECT_REMOVE, false, 0, 1, NONE},
    {SYS_renameat, EFFECT_REPLACE, false, 2, 3, NONE},
    {SYS_renameat2, EFFECT_REMOVE, false, 0, 1, NONE},
    {SYS_renameat2, EFFECT_REPLACE, false, 2, 3, NONE},
    {SYS_chdir, EFFECT_ENTER, true, NONE, 0, NONE},
#ifdef SYS_open
    {SYS_open, EFFECT_WRITE, true, NONE, 0, 1},
    {SYS_creat, EFFECT_WRITE, true, NONE, 0, NONE},
    {SYS_chmod, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_chown, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_lchown, EFFECT_CHANGE, false, NONE, 0, NONE},
    {SYS_utime, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_utimes, EFFECT_CHANGE, true, NONE, 0, NONE},
    {SYS_futimesat, EFFECT_CHANGE, true, 0, 1, NONE},
    {SYS_mkdir, EFFECT_MAKE, false, NONE, 0, NONE},
    {SYS_mknod, EFFECT_MAKE, false, NONE, 0, NONE},
    {SYS_symlink, EFFECT_MAKE, false, NONE, 1, NONE},
    {SYS_link, EFFECT_LINK, false, NONE, 0, NONE},
    {SYS_link, EFFECT_MAKE, false, NONE, 1, NONE},
    {SYS_unlink, EFFECT_REMOVE, false, NONE, 0, NONE},
    {SYS_rmdir, EFFECT_REMOVE, false, NONE, 0, NONE},
    {SYS_rename, EFFECT_REMOVE, false, NONE, 0, NONE},
    {SYS_rename, EFFECT_REPLACE, false, NONE, 1, NONE},
#endif
};

enum { SIGNATURE_COUNT = sizeof signatures / sizeof *signatures, MOST_STEPS_OF_A_RULE = 5 };

#define LOAD(offset) (struct sock_filter) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, (uint32_t)(offset))
#define RETURN(action) (struct sock_filter) BPF_STMT(BPF_RET | BPF_K, action)
#define SKIP_UNLESS(test, value, steps) \
    (struct sock_filter) BPF_JUMP(BPF_JMP | (test) | BPF_K, (uint32_t)(value), 0, steps)

/* Opening for reading, by far the most frequent of these calls, never waits. */
static struct sock_filter *add_rule(struct sock_filter *step, const SystemCallSignature *signature) {
    bool shows_flags =
        signature->effect == EFFECT_WRITE && signature->flags != NONE && signature->number != CALL_OPENAT2;
    *step++ = SKIP_UNLESS(BPF_JEQ, signature->number, shows_flags ? 4 : 1);
    if (shows_flags) {
        *step++ = LOAD(offsetof(struct seccomp_data, args) + sizeof(uint64_t) * (size_t)signature->flags);
        *step++ = SKIP_UNLESS(BPF_JSET, WRITING_FLAGS, 1);
    }
    *step++ = RETURN(SECCOMP_RET_USER_NOTIF);
    if (shows_flags) {
        *step++ = RETURN(SECCOMP_RET_ALLOW);
    }
    return step;
}

static int set_filter(const struct sock_fprog *filter) {
    const int flags = FILTER_LISTENS | FILTER_KEEPS_SPECULATION;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | FILTER_DEFERS_SIGNALS, filter);
    bool is_older = listener < 0 && errno == EINVAL;
    return (int)(is_older ? syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, filter) : listener);
}

static int listen_to_calls(void) {
    struct sock_filter steps[MOST_STEPS_OF_A_RULE * (SIGNATURE_COUNT + 1)], *step = steps;
    *step++ = LOAD(offsetof(struct seccomp_data, arch));
    *step++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0);
    *step++ = RETURN(SECCOMP_RET_ALLOW);
    *step++ = LOAD(offsetof(struct seccomp_data, nr));
    for (size_t i = 0; i < SIGNATURE_COUNT; i++) {
        step = add_rule(step, &signatures[i]);
    }
    *step++ = RETURN(SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
               ? set_filter(&(struct sock_fprog){(unsigned short)(step - steps), steps})
               : -1;
}

typedef struct Parcel {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
    struct iovec content;
    struct msghdr message;
} Parcel;

static void parcel_prepare(Parcel *parcel) {
    *parcel = (Parcel){.content = {&parcel->byte, 1},
                       .message = {.msg_iov = &parcel->content,
                                   .msg_iovlen = 1,
                                   .msg_control = parcel->control,
                                   .msg_controllen = sizeof parcel->control}};
}

/* Where there is no listener, the parcel goes empty, so that the other side does not wait. */
bool intercept_start(int socket) {
    int listener = listen_to_calls(), reason = errno;
    Parcel parcel;
    parcel_prepare(&parcel);
    *(struct cmsghdr *)parcel.control = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(parcel.control + CMSG_LEN(0), &listener, sizeof listener);
    if (listener < 0) {
        parcel.message.msg_controllen = 0;
    }
    if (sendmsg(socket, &parcel.message, MSG_NOSIGNAL) != 1) {
        return false;
    }
    errno = reason;
    return listener >= 0 && close(listener) == 0;
}

int intercept_receive_listener(int socket) {
    Parcel parcel;
    parcel_prepare(&parcel);
    int listener = -1;
    if (recvmsg(socket, &parcel.message, MSG_CMSG_CLOEXEC) == 1 && parcel.message.msg_controllen > 0) {
        memcpy(&listener, parcel.control + CMSG_LEN(0), sizeof listener);
    }
    return listener;
}

static bool read_flags(int memory, const SystemCallSignature *signature, const __u64 *arguments,
                       Access *access) {
    uint64_t flags = signature->flags == NONE ? 0 : arguments[signature->flags];
    if (signature->effect != EFFECT_WRITE) {
        access->follows =
            (signature->follows || (flags & AT_SYMLINK_FOLLOW)) && !(flags & AT_SYMLINK_NOFOLLOW);
        return true;
    }
    if (signature->number == CALL_OPENAT2 && pread(memory, &flags, sizeof flags, (off_t)flags) <= 0) {
        return false;
    }
    access_set_flags(access, signature->flags == NONE ? O_WRONLY | O_CREAT | O_TRUNC : (int)flags);
    return access->flags & WRITING_FLAGS;
}

static bool read_access(int memory, const SystemCallSignature *signature, const struct seccomp_notif *notice,
                        Access *access) {
    const __u64 *arguments = notice->data.args;
    char path[PATH_MAX] = "";
    off_t address = signature->path == NONE ? 0 : (off_t)arguments[signature->path];
    *access = (Access){.effect = signature->effect};
    if (!read_flags(memory, signature, arguments, access) ||
        (address && pread(memory, path, sizeof path - 1, address) <= 0)) {
        return false;
    }
    int descriptor = signature->descriptor == NONE ? AT_FDCWD : (int)arguments[signature->descriptor];
    access_set_path(access, (pid_t)notice->pid, descriptor, path);
    return true;
}

bool intercept_next(int listener, SystemCall *call) {
    struct seccomp_notif notice = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) {
        return false;
    }
    call->id = notice.id;
    call->process = (pid_t)notice.pid;
    call->count = 0;
    char name[sizeof "/proc/4294967295/mem"];
    snprintf(name, sizeof name, "/proc/%u/mem", notice.pid);
    int memory = open(name, O_RDONLY | O_CLOEXEC);
    for (size_t i = 0; memory >= 0 && i < SIGNATURE_COUNT; i++) {
        if (signatures[i].number == notice.data.nr) {
            call->count += read_access(memory, &signatures[i], &notice, &call->accesses[call->count]);
        }
    }
    if (memory >= 0) {
        close(memory);
    }
    return true;
}

bool intercept_answer(int listener, const SystemCall *call, int refusal) {
    struct seccomp_notif_resp answer = {
        .id = call->id, .error = -refusal, .flags = refusal ? 0 : ANSWER_CONTINUE};
    return ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer) == 0;
}

bool intercept_works(void) {
    int sockets[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 ? fork() : -1;
    if (child < 0) {
        return false;
    }
    if (child == 0) {
        _exit(!intercept_start(sockets[1]) || chdir("/") != 0);
    }
    close(sockets[1]);
    struct pollfd listener = {.fd = intercept_receive_listener(sockets[0]), .events = POLLIN};
    close(sockets[0]);
    SystemCall call;
    bool works = ARCHITECTURE != 0 && listener.fd >= 0 && poll(&listener, 1, -1) == 1 &&
                 (listener.revents & POLLIN) && intercept_next(listener.fd, &call) && call.count == 1 &&
                 intercept_answer(listener.fd, &call, 0);
    if (listener.fd >= 0) {
        close(listener.fd);
    }
    int status = 1;
    waitpid(child, &status, 0);
    return works && status == 0;
}
