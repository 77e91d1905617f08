// A bookmark has the token of an earlier start. If this browser has been given a later one, try that.

const address = new URL(location);
const latest = localStorage.getItem("token");
if (latest && latest !== address.searchParams.get("token")) {
  address.searchParams.set("token", latest);
  location.replace(address);
}
