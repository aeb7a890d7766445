#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <random>
#include <utility>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tessera/operators/core/error.h>
#include <tessera/operators/core/files.h>
#include <tessera/operators/core/units.h>

namespace tessera {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t most_stream_gibibytes = 1;
constexpr mode_t new_file_mode = 0666;

std::string system_cause() {
  return std::generic_category().message(errno);
}

/// A file with no name, which vanishes if the process dies. -1 where the system has none.
int open_unnamed(const fs::path& folder) {
  if (::access("/proc/self/fd", F_OK) != 0) return -1;
  return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, new_file_mode);
}

bool give_name(int descriptor, const std::string& name) {
  const std::string link = fmt::format("/proc/self/fd/{}", descriptor);
  return ::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

std::string extension_of(const std::string& path) {
  std::string extension = fs::path(path).extension();
  std::ranges::transform(extension, extension.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

void fail_to_read(const std::string& path) {
  fail("cannot read {}: {}", path, system_cause());
}

std::string read_file(const std::string& path, std::optional<std::uint64_t> most_gibibytes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) fail_to_read(path);

  std::error_code not_regular;
  const std::size_t size = fs::file_size(path, not_regular);
  if (not_regular) most_gibibytes = most_stream_gibibytes;
  std::string contents;
  const auto check_size = [&](std::size_t bytes) {
    if (!most_gibibytes || bytes <= *most_gibibytes * gibibyte) return;
    fail("cannot read {}: it is over the {} GiB that are allowed", path, *most_gibibytes);
  };
  if (!not_regular) {
    check_size(size);
    contents.reserve(size);
  }
  std::array<char, 16 * kibibyte> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    check_size(contents.size() + count);
    contents.append(block.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_to_read(path);
  if (contents.starts_with("version https://git-lfs")) {
    fail("{} is a Git LFS pointer, not the file itself; fetch that with 'git lfs pull'", path);
  }
  return contents;
}

output_file::output_file(std::string path) : path_(std::move(path)) {
  struct stat old{};
  const bool exists = ::stat(path_.c_str(), &old) == 0;
  if (path_.starts_with("/dev/std") || (exists && !S_ISREG(old.st_mode))) {
    stream_ = std::fopen(path_.c_str(), "abe");
    if (stream_ == nullptr) fail_to_write();
    return;
  }
  if (exists && ::access(path_.c_str(), W_OK) != 0) fail_to_write();

  std::error_code failure;
  const fs::path target = fs::weakly_canonical(fs::absolute(path_, failure), failure);
  if (failure) fail("cannot write {}: {}", path_, failure.message());
  target_ = target;
  temporary_ = target.parent_path() / fmt::format(".tessera-{:08x}", std::random_device()());
  const int unnamed = open_unnamed(target.parent_path());
  named_ = unnamed < 0;
  stream_ = named_ ? std::fopen(temporary_.c_str(), "wbxe") : ::fdopen(unnamed, "wb");
  if (stream_ == nullptr) fail_to_write();
  if (exists) ::fchmod(::fileno(stream_), old.st_mode & ACCESSPERMS);
}

output_file::~output_file() {
  if (stream_ != nullptr) static_cast<void>(std::fclose(stream_));
  if (named_) ::unlink(temporary_.c_str());
}

void output_file::write(std::string_view bytes) {
  if (bytes.empty()) return;
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_) != bytes.size()) fail_to_write();
}

void output_file::commit() {
  if (std::fflush(stream_) != 0 || std::ferror(stream_) != 0) fail_to_write();
  if (!target_.empty() && !named_) {
    named_ = give_name(::fileno(stream_), temporary_);
    if (!named_) fail_to_write();
  }
  if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail_to_write();
  if (named_ && std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to_write();
  named_ = false;
}

void output_file::fail_to_write() const {
  fail("cannot write {}: {}", path_, system_cause());
}

void write_file(const std::string& path, std::string_view contents) {
  output_file file(path);
  file.write(contents);
  file.commit();
}

void make_folder(const std::string& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) fail("cannot make the folder {}: {}", path, failure.message());
}

void check_writable_file(const std::string& path) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) return;  // Opening a pipe and closing it would end its reader.
  const output_file trial(path);
}

void check_writable_folder(const std::string& path) {
  std::error_code failure;
  fs::path nearest = fs::absolute(path, failure);
  while (nearest.has_relative_path() && !fs::exists(nearest, failure)) {
    nearest = nearest.parent_path();
  }
  if (::access((nearest / ".").c_str(), W_OK) != 0) {
    fail("cannot write in the folder {}: {}", path, system_cause());
  }
}

}  // namespace tessera
