#!/usr/bin/env bash
# Runs deploy/hosts.yaml and deploy/submit.py through real `ray up`, `ray submit` and
# `ray job submit`, on two test hosts in network namespaces that have no route out.
# Needs root, iproute2, openssh-server and rsync:  ./run scripts/two_hosts.sh
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
head=192.0.2.1 worker=192.0.2.2

if [[ $root == /tmp/* ]]; then
  echo "Each test host has a /tmp of its own. Move the checkout elsewhere." >&2 && exit 1
elif [[ -z ${STATE:-} ]]; then
  STATE=$(mktemp -d /var/tmp/hosts.XXXX)
  trap 'rm -rf "$STATE"' EXIT
  "$root/.tools/bin/uv" build -q --wheel --out-dir "$STATE/dist" "$root"
  # Everything started inside ends with this process table, and `ray stop` sees no other.
  STATE=$STATE unshare --net --mount --pid --fork --kill-child --mount-proc "$0"
  exit
fi

cd "$STATE"
trap 'echo "Failed at line $LINENO" >&2; tail -n 30 last.log >&2' ERR
quiet=(RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled
  RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 RAY_ENABLE_UV_RUN_RUNTIME_ENV=0
  RAY_GRAFANA_HOST=DISABLED RAY_PROMETHEUS_HOST=disabled PIP_NO_INDEX=1)
export "${quiet[@]}" HOME=$STATE/laptop RAY_TMPDIR=$STATE/laptop RAY_UP_enable_autoscaler_v2=0
packages=$(python -c 'import site; print(site.getsitepackages()[0])')

make_host() {
  local name=$1 address=$2 home=$STATE/$1 venv=$STATE/$1/bn-islands/venv
  ip netns add "$name"
  ip link add "$name" type veth peer name eth0 netns "$name"
  ip link set "$name" master bridge0 up
  ip -n "$name" address add "$address/24" dev eth0
  ip -n "$name" link set eth0 up
  ip -n "$name" link set lo up

  # No registry is in reach, so the wheel's dependencies come from this checkout's environment.
  python -m venv "$venv"
  echo "$packages" >"$(echo "$venv"/lib/*/site-packages)/dependencies.pth"
  # The quiet settings keep Ray to loopback. This lets it use the host's address, and no other.
  cat >"$venv/bin/ray" <<END
#!$venv/bin/python
from ray._private import ray_constants, services
from ray.scripts.scripts import main
ray_constants.ENABLE_RAY_CLUSTER = True
services.node_ip_address_from_perspective = lambda *_, **__: "$address"
main()
END
  chmod +x "$venv/bin/ray"
  echo '{}' >"$home/ray_bootstrap_config.yaml"
  mkdir "$home.tmp"
  sed "/^root:/s|:/root:|:$home:|" /etc/passwd >"$home.passwd"
  ip netns exec "$name" unshare --mount --pid --fork --mount-proc sh -c "
    mount --bind $home.passwd /etc/passwd && mount --bind $home.tmp /tmp &&
    /usr/sbin/sshd -D -f /dev/null -h $STATE/host_key -o PidFile=none -o StrictModes=no \
      -o AuthorizedKeysFile=$HOME/.ssh/id_ed25519.pub -o 'SetEnv ${quiet[*]}'" &
}

on() { ssh -q -i "$HOME/.ssh/id_ed25519" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null "root@$1" "${@:2}"; }
submit() { ray submit hosts.yaml "$root/deploy/submit.py" -- "$@" 2>&1 </dev/null | tr -d '\r' | tee last.log; }
eventually() {
  for _ in $(seq 180); do "$@" >/dev/null 2>&1 && return; sleep 1; done
  echo "Never succeeded: $*" >&2 && exit 1
}
step() { echo "== $* (${SECONDS} s)"; }

mount -t tmpfs tmpfs /run
mkdir -p /run/sshd "$HOME/.ssh"
echo '{}' >"$HOME/ray_bootstrap_config.yaml"
ssh-keygen -q -t ed25519 -N '' -f host_key
ssh-keygen -q -t ed25519 -N '' -f "$HOME/.ssh/id_ed25519"
ip link set lo up
ip link add bridge0 type bridge
ip address add 192.0.2.254/24 dev bridge0
ip link set bridge0 up
make_host one $head
make_host two $worker
eventually on $head true
eventually on $worker true

step "ray up, with only the login changed"
sed "s/ssh_user: .*/ssh_user: root/; s|~/.ssh|$HOME/.ssh|" "$root/deploy/hosts.yaml" >hosts.yaml
ray up -y hosts.yaml >last.log 2>&1 </dev/null
eventually on $worker pgrep -x raylet
ray rsync-up hosts.yaml "$root/examples/alarm.csv" '~/alarm.csv' >/dev/null 2>&1

step "ray submit: a detached job, with islands on both hosts"
job=$(submit submit alarm.csv --time-limit 3600 | grep -oE '[0-9]{8}-[0-9]{6}-[0-9a-f]{6}')
for host in $head $worker; do
  eventually on "$host" pgrep -f '^ray::WorkerActor'
  echo "$host runs $(on "$host" pgrep -cf '^ray::WorkerActor') islands"
done
searching() { submit status "$job" | grep -E 'running: generation [1-9]'; }
eventually searching
submit cancel "$job" | grep -o 'cancelled$'
submit result "$job" --out best | grep 'ran on Ray'
ray rsync-down hosts.yaml '~/best' . >/dev/null 2>&1
islands score "$root/examples/alarm.csv" best

step "ray job submit: the same network as in process"
mkdir work && cp "$root/examples/alarm.csv" work
ssh -q -i "$HOME/.ssh/id_ed25519" -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null \
  -N -L 8265:127.0.0.1:8265 root@$head &
eventually ray job list --address http://127.0.0.1:8265
ray job submit --address http://127.0.0.1:8265 --working-dir work -- \
  islands learn alarm.csv --out '~/learned' 2>&1 | grep 'ran on Ray'
islands learn work/alarm.csv --address none --out here 2>/dev/null | grep 'ran in process'
on $head cat learned/arcs.csv | cmp - here/arcs.csv
step "Passed"
