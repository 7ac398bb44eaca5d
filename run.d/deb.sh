# shellcheck shell=bash disable=SC2154
# A .deb for this machine's release and architecture.

deb_build() {
	local -x DEB_BUILD_MAINT_OPTIONS=hardening=+all
	build_configure build-package --prefix /usr --buildtype plain --strip \
		-Dzsh_completions=share/zsh/vendor-completions \
		-Dc_args="$(dpkg-buildflags --get CPPFLAGS) $(dpkg-buildflags --get CFLAGS)" \
		-Dc_link_args="$(dpkg-buildflags --get LDFLAGS)"
	build_compile build-package
}

# The packages that hold the libraries which the program is linked with.
deb_libraries() {
	# dpkg-shlibdeps runs only in a source package.
	mkdir "$scratch/debian"
	echo 'Source: il2cppfs' >"$scratch/debian/control"
	(cd "$scratch" && dpkg-shlibdeps --warnings=0 -O "$1") | sed 's/^shlibs:Depends=//'
}

# usage: deb_fill TEMPLATE NAME VALUE...
deb_fill() {
	local text
	text=$(<"$root/packaging/$1")
	shift
	while (($#)); do
		text=${text//"@$1@"/"$2"}
		shift 2
	done
	echo "$text"
}

# usage: deb_documents FOLDER VERSION MAINTAINER
# Debian requires both files. The history is in git, so the changelog has a single entry.
deb_documents() {
	local date
	date=$(date --utc --rfc-email --date "@${SOURCE_DATE_EPOCH:-$EPOCHSECONDS}")
	install -D --mode 644 "$root/LICENSE" "$1/copyright"
	deb_fill changelog.in VERSION "$2" MAINTAINER "$3" DATE "$date" |
		gzip -9 --no-name >"$1/changelog.gz"
}

run_package() {
	local files=$scratch/files version libraries
	local maintainer="${DEBFULLNAME:-The il2cppfs authors} <${DEBEMAIL:-il2cppfs@example.org}>"
	(($# == 0)) || usage_error "package takes no arguments"
	packages_install build deb
	deb_build
	umask 022
	DESTDIR=$files quietly meson install -C "$root/build-package"
	gzip -9 --no-name "$files/usr/share/man/man1/il2cppfs.1"
	version=$("$files/usr/bin/il2cppfs" -V | grep -Eom 1 '[0-9]+(\.[0-9]+)+')
	deb_documents "$files/usr/share/doc/il2cppfs" "$version" "$maintainer"
	libraries=$(deb_libraries "$files/usr/bin/il2cppfs")
	mkdir "$files/DEBIAN"
	(cd "$files" && find usr -type f -exec md5sum {} + | sort -k 2) >"$files/DEBIAN/md5sums"
	deb_fill control.in VERSION "$version" ARCHITECTURE "$(dpkg --print-architecture)" \
		MAINTAINER "$maintainer" SIZE "$(du -sk "$files/usr" | cut -f 1)" \
		LIBRARIES "$libraries" >"$files/DEBIAN/control"
	dpkg-deb --root-owner-group --build "$files" "$root/build-package"
}
