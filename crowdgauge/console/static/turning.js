// A camera's settings after its picture is turned clockwise.

export function turned(settings, degrees) {
  const copy = structuredClone(settings);
  const polygons = Object.values(copy.zones).map((zone) => zone.polygon ?? []);
  const points = [...polygons.flat(), ...copy.masks.flat(), ...(copy.calibration?.points.map((point) => point.image) ?? [])];
  for (let done = 0; done < degrees; done += 90) {
    for (const point of points) [point[0], point[1]] = [+(1 - point[1]).toFixed(6), +point[0]];
    copy.calibration?.size.reverse();
  }
  return { ...copy, rotate: (Number(copy.rotate ?? 0) + degrees) % 360 };
}
