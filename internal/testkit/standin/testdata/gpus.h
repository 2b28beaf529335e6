// The simulated GPUs behind both stand-in libraries. They are set by variables:
//
//   STANDIN_MINORS  a digit for each visible GPU: its minor number (default "01")
//   STANDIN_NODE    a name for the UUIDs (default "simulated")
//   STANDIN_FAULTS  a folder; a file such as lost0, blank0, frozen1 or mig0 in it
//                   is a fault of that GPU for as long as it is there
//
// With hang0, the library's calls about GPU 0 do not return. With wedged0 the
// driver's do not, which stops DCGM's one sampling thread for every GPU.
//
// Power follows the same curve as in ../curve.go, by minor number. With the
// file "step" it goes from 100 to 700 W, a second and a half after the library
// is loaded, and reads as a trailing 1 s average. With "miscount" the energy
// counters run 10% fast, and with "reset" they start again at that same moment.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char *minors(void) { return getenv("STANDIN_MINORS") ? getenv("STANDIN_MINORS") : "01"; }
static int gpu_count(void) { return strlen(minors()); }
static int minor_of(int gpu) { return minors()[gpu] - '0'; }

// Returns when a fault began, or 0.
static double fault_time(const char *name, int gpu) {
  char path[4096];
  struct stat file;
  if (!getenv("STANDIN_FAULTS")) return 0;
  snprintf(path, sizeof path, gpu < 0 ? "%s/%s" : "%s/%s%d", getenv("STANDIN_FAULTS"), name, gpu);
  return stat(path, &file) == 0 ? file.st_mtim.tv_sec + file.st_mtim.tv_nsec / 1e9 : 0;
}

static int has_fault(const char *name, int gpu) { return fault_time(name, gpu) != 0; }

// Returns whether the GPU is lost, once it has stopped hanging.
static int is_lost(int gpu) {
  while (has_fault("hang", gpu)) usleep(20000);
  return has_fault("lost", gpu);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_REALTIME, &t);
  return t.tv_sec + t.tv_nsec / 1e9;
}

static double turning_point;
__attribute__((constructor)) static void on_load(void) { turning_point = now() + 1.5; }

static double phase(int gpu, double t) { return 2 * M_PI * fmod(t, 20) / 20 + minor_of(gpu); }

static double joules(int gpu, double t) {
  if (has_fault("step", -1)) return 100 * (t - 1.7e9) + 600 * fmax(0, t - turning_point);
  return 500 * (t - 1.7e9) - 60 * 20 / (2 * M_PI) * cos(phase(gpu, t));
}

static double watts(int gpu, double t) {
  if (has_fault("step", -1)) return joules(gpu, t) - joules(gpu, t - 1);
  return 500 + 60 * sin(phase(gpu, t));
}

static double millijoules(int gpu, double t) {
  double forgotten = has_fault("reset", -1) && t > turning_point ? joules(gpu, turning_point) : 0;
  return 1000 * (joules(gpu, t) - forgotten) * (has_fault("miscount", -1) ? 1.1 : 1);
}

#define MODEL "Simulated GPU"
#define DRIVER "999.1"
#define UUID(gpu) "GPU-%s-%d", getenv("STANDIN_NODE") ? getenv("STANDIN_NODE") : "simulated", minor_of(gpu)
#define BUS_OF(gpu) (0xe0 + minor_of(gpu))
enum { UTILIZATION = 87, SM_MHZ = 1980, CELSIUS = 61, USED_MIB = 4096, LIMIT_W = 700 };
